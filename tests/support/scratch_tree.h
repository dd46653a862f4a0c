#pragma once

#include "core/platform/files/files.h"

namespace loadline::test {

/// What a simulated stat file says. Times are in ticks of 10 ms.
struct FakeTask {
    Pid pid = 0;
    std::string name = "job";
    Pid parent = 1;
    long started = 100;
    long cpu = 0;
    long reapedCpu = 0;
    int threads = 1;
    char state = 'S';
    unsigned flags = 0x400000;

    TaskId id() const { return {pid, std::chrono::milliseconds(started * 10)}; }
    std::string statLine() const;
};

/// A temporary folder, removed with all in it. Paths start with "/" and lie below it, so it can stand for a machine.
class ScratchTree {
public:
    ScratchTree();
    ScratchTree(const ScratchTree&) = delete;
    ScratchTree& operator=(const ScratchTree&) = delete;
    ~ScratchTree();

    std::string path(std::string_view below = {}) const { return folder_ + std::string(below); }
    FileRoot root() const { return FileRoot(folder_); }

    /// Overwrites in place, so that a descriptor kept open sees the new text, as it does in procfs.
    void write(std::string_view below, std::string_view text) const;
    void link(std::string_view below, std::string_view target) const;
    void remove(std::string_view below) const;
    /// Writes /proc/PID/stat.
    void writeProcess(const FakeTask& process) const;

private:
    std::string folder_;
};

} // namespace loadline::test

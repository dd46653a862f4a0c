#pragma once

#include "core/collect/process/proc_stat.h"
#include "core/platform/files/kept_file.h"

namespace loadline {

/// What a thread was doing at one moment.
struct ThreadState {
    enum Kind : std::uint8_t { Running, Sleeping, Disk, Stopped };
    /// The waits of kind Disk that are known to be for a file: for one of its pages, or for its server's answer.
    enum class FileWait : std::uint8_t { None, Page, Server };

    Kind kind = Sleeping;
    FileWait file = FileWait::None;
    bool provisional = false; ///< The kernel could not yet say where it waits.

    /// What the letter in `stat` suggests by itself.
    static ThreadState ofLetter(char letter);
};

/// Tells waits for I/O from others by the kernel function that a thread waits in. The letter in `stat` cannot: a
/// parent in vfork is in D, and a reader that waits for a FUSE server is in S.
class WaitChannel {
public:
    WaitChannel(Pid process, Pid thread);

    /// `stat` is the thread's, and has just been read. `keepOpen` is for a thread that will be asked about often.
    ThreadState stateOf(const ProcStat& stat, const FileRoot& root, std::string& buffer, bool keepOpen);

private:
    bool isInVfork(const ProcStat& stat, const FileRoot& root) const;

    std::string folder_;
    KeptFile wchan_;
    char lastLetter_ = '?'; ///< Of the last wait that the kernel named.
    ThreadState last_;
};

} // namespace loadline

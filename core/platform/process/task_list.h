#pragma once

#include "core/model/entities.h"
#include "core/platform/system/result.h"

#include <algorithm>
#include <memory>
#include <vector>

/// Processes and threads, as Windows shows them.
namespace loadline {

struct ListedProcess {
    TaskId id;
    Pid parent = 0; ///< Never updated: by now the id may be another process's.
    std::string name;
    Nanoseconds cpu{};
    std::int64_t workingSet = 0; ///< In bytes, like the next two.
    std::int64_t peakWorkingSet = 0;
    std::int64_t privateBytes = 0;
    std::vector<Pid> threads;
};

struct TaskList {
    std::vector<ListedProcess> processes; ///< Those that have threads, by id.

    const ListedProcess* find(Pid pid) const
    {
        const auto found = std::ranges::lower_bound(processes, TaskId{pid}, {}, &ListedProcess::id);
        return found != processes.end() && found->id.id == pid ? &*found : nullptr;
    }
};

/// Covers every user's processes, and needs no permission.
Result<TaskList> listTasks();

struct TaskTimes {
    Nanoseconds user{};
    Nanoseconds kernel{};
};

/// While it is open, the process can be read even after its exit, and its id is not reused.
class ProcessHandle {
public:
    static Result<ProcessHandle> open(Pid pid);

    TaskId id() const { return id_; }
    Pid parent() const { return parent_; }
    bool exited() const;
    Result<TaskTimes> times() const;
    /// The processor groups that its threads are assigned to.
    Result<std::vector<int>> groups() const;

    // These are empty if they cannot be read.
    std::string name() const;
    std::string commandLine() const;

private:
    std::shared_ptr<void> handle_;
    TaskId id_;
    Pid parent_ = 0;
};

/// Some of the up to 64 logical CPUs of one processor group.
struct GroupMask {
    int group = 0;
    std::uint64_t mask = 0;
};

/// Like a ProcessHandle.
class ThreadHandle {
public:
    /// A thread of another process, which has taken over the id, counts as absent.
    static Result<ThreadHandle> open(Pid process, Pid thread);

    TaskId id() const { return id_; }
    bool exited() const;
    Result<TaskTimes> times() const;
    Result<std::uint64_t> cycles() const;
    /// Within its primary group.
    Result<GroupMask> affinity() const;
    /// What SetThreadDescription gave it, if anything.
    std::string name() const;

private:
    std::shared_ptr<void> handle_;
    TaskId id_;
};

} // namespace loadline

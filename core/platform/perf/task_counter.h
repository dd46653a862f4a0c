#pragma once

#include "core/platform/files/files.h"

namespace loadline {

/// An event to count for one thread and all the threads that descend from it, on whichever CPU they run.
struct TaskEvent {
    // PERF_TYPE_HARDWARE and PERF_TYPE_SOFTWARE.
    static constexpr std::uint32_t hardware = 0;
    static constexpr std::uint32_t software = 1;

    std::uint32_t type = hardware;
    std::uint64_t config = 0;
    Pid thread = 0; ///< 0 is the caller.
    bool userOnly = false;
};

/// The counter starts at once, and is read with readPerfCounter(). It keeps the counts of threads that have exited,
/// and leaves out child processes; a kernel that cannot do that (before 5.13) gives `invalid_argument`.
Result<File> openTaskCounter(const TaskEvent& event);

} // namespace loadline

#pragma once

#include "core/platform/files/kept_file.h"
#include "core/platform/system/machine.h"

namespace loadline {

/// Tells from the machine's counters whether a thread that was last seen asleep could be waiting for a CPU. Its own
/// counters do not move until it gets one, and reading the state of every sleeper is too costly to do without cause.
class RunQueueWatch {
public:
    /// Call it once a tick. `knownRunnable` is how many watched threads were last seen runnable.
    bool hasUnknownWaiters(const Machine& machine, int knownRunnable, std::string& buffer);

private:
    struct Stall {
        Nanoseconds total;
        Nanoseconds time;
    };

    KeptFile loadavg_{"/proc/loadavg"};
    KeptFile pressure_{"/proc/pressure/cpu"};
    std::optional<Stall> stall_;
};

} // namespace loadline

#pragma once

#include "core/model/reading.h"
#include "core/platform/perf/perf_event.h"

#include <span>

namespace loadline {

/// How often one event happened in one interval, over the threads of a process.
class EventSum {
public:
    /// What a thread's counters gained in the interval: one counter for each type of core.
    void addThread(std::span<const PerfCount> gains);
    /// Approximate if the event had to take turns with others, and a gap if it never got one.
    Reading perSecond(Nanoseconds interval) const;
    /// A task's event is enabled only while the task is on a CPU.
    bool anyThreadRan() const { return enabled_ > Nanoseconds{0}; }

private:
    double count_ = 0;      ///< Scaled, of the threads that were counted.
    Nanoseconds counted_{}; ///< How long those threads were on a CPU.
    Nanoseconds enabled_{}; ///< How long all were.
    Nanoseconds running_{};
};

} // namespace loadline

#pragma once

#include "core/collect/counters/counter_support.h"
#include "core/platform/system/machine.h"

namespace loadline {

/// The hardware events of one process. Each thread that exists when they are opened gets counters of its own, which
/// the kernel hands down to the threads that it starts later.
class ProcessCounters {
public:
    /// In the order of `hardwareEvents`. None for an event that has no earlier reading.
    using Rates = std::array<std::optional<Reading>, hardwareEvents.size()>;

    ProcessCounters(const FileRoot& root, const CounterCalls& calls, const CounterSupport& support, TaskId process);

    /// Events a second since the last call.
    Rates read(const Machine& machine, const CounterCalls& calls);
    /// The process runs but its counters stand still. They are of no more use, though new ones may be.
    bool detached() const { return detached_; }
    /// Why an event that the machine has is not counted for this process, if so.
    const std::optional<Gap>& problem() const { return problem_; }

private:
    struct Counter {
        File file;
        PerfCount last;
    };
    using ThreadCounters = std::vector<Counter>; ///< One for each type of core.
    struct EventCounters {
        std::vector<ThreadCounters> threads;
        std::optional<Reading> gap;
        std::optional<Nanoseconds> readAt;
        bool stoodStill = false; ///< Between its last two readings.
    };

    void open(const CounterCalls& calls, const CounterSupport& support, const std::vector<Pid>& threads);
    void giveUp(EventCounters& event, std::error_code error);
    std::optional<Reading> readEvent(EventCounters& event, const CounterCalls& calls, Nanoseconds now) const;

    TaskId process_;
    std::optional<Nanoseconds> cpuAfterRead_; ///< The process's CPU time.
    bool detached_ = false;
    std::array<EventCounters, hardwareEvents.size()> events_;
    std::optional<Gap> problem_;
    bool complete_ = false; ///< No thread started while the counters were being opened.
};

} // namespace loadline

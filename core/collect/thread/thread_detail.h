#pragma once

#include "core/collect/batch.h"
#include "core/collect/cpu_share.h"
#include "core/collect/process/proc_stat.h"
#include "core/collect/thread/scheduler_counts.h"

#include <array>

namespace loadline {

/// Why a thread is or is not running: its states, switches and faults. It says when a file is worth reading, and
/// turns what was read into series, but reads nothing itself.
///
/// Each reading is the true mean since its series' previous one, however long ago, so means weighted by span are
/// exact. A thread that sleeps is reported ever more seldom. One that has slept since it was first seen has a single
/// series; the others start when it wakes, with a reading that reaches back to then.
class ThreadDetail {
public:
    struct Totals {
        ProcStat stat;
        SchedulerCounts scheduler{0.0, 0.0, 0.0, {}};
        std::optional<std::int64_t> timeslices = 0;
    };

    ThreadDetail(const Totals& baseline, Nanoseconds now);

    /// The thread has been on a CPU since the last tick.
    void noteRan() { ranSinceState_ = ranSinceTotals_ = hasRun_ = true; }
    bool hasRun() const { return hasRun_; }
    bool wantsState(Nanoseconds now, Nanoseconds period) const;
    void noteState(const ProcStat& stat, Nanoseconds now);
    /// Call it every tick, after noteState(): the time since the last tick goes to the state last seen.
    void advanceTo(Nanoseconds now);
    /// It has run or been seen in another state than sleeping since the last report.
    bool awake() const;

    bool isDue(Nanoseconds now) const;
    /// The totals of a thread that did not run are as they were.
    bool wantsTotals(Nanoseconds now) const { return ranSinceTotals_ && isDue(now); }
    /// `totals` is null if they were not wanted.
    void report(const Totals* totals, const Subject& subject, Batch& batch);
    /// Gives each series that has begun this gap, from where it left off. From then on it can give only gaps.
    void interrupt(const Reading& gap, Nanoseconds now, const Subject& subject, Batch& batch);
    bool interrupted() const { return interruption_.has_value(); }

private:
    enum State : std::uint8_t { Running, Sleeping, Disk, Stopped };
    struct StateTime {
        Nanoseconds since{}; ///< Its last reading, or the start.
        Nanoseconds spent{};
        bool begun = false;
    };

    static State stateOf(char letter);
    void reportStates(const Subject& subject, Batch& batch);
    void reportTotals(const Totals& totals, const Subject& subject, Batch& batch);

    std::optional<Reading> interruption_; ///< Stands in for every value.
    Totals totals_;
    CpuShare user_;
    CpuShare system_;
    std::array<StateTime, 4> states_;
    State state_;
    Nanoseconds now_;
    Nanoseconds stateReadAt_;
    Nanoseconds reportedAt_;
    Nanoseconds totalsAt_;
    Nanoseconds pause_; ///< From the last report to the next, if the thread sleeps.
    bool hasRun_ = false;
    bool ranSinceState_ = false;
    bool ranSinceTotals_ = false;
};

} // namespace loadline

#pragma once

#include "core/collect/batch.h"
#include "core/collect/cpu_share.h"
#include "core/collect/process/proc_stat.h"
#include "core/collect/thread/thread_state.h"
#include "core/model/reading.h"
#include "core/platform/files/files.h"

#include <array>
#include <span>

namespace loadline {

/// Totals since a thread started.
struct SchedulerCounts {
    Reading voluntary;
    Reading involuntary;
    Reading migrations;
    std::string_view file; ///< Where the switches are from.
};

/// From the thread's `sched`, which has all three, or else from its `status`. None if the thread has gone.
std::optional<SchedulerCounts> readSchedulerCounts(const FileRoot& root, Pid process, Pid thread);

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
        std::optional<Nanoseconds> runnable = Nanoseconds{0}; ///< On a CPU or waiting for one.
    };

    ThreadDetail(const Totals& baseline, ThreadState state, Nanoseconds now);

    /// The thread has been on a CPU since the last tick.
    void noteRan() { ranSinceState_ = ranSinceTotals_ = hasRun_ = true; }
    bool hasRun() const { return hasRun_; }
    bool wantsState(Nanoseconds now, Nanoseconds period) const;
    void noteState(ThreadState state, Nanoseconds now);
    const ThreadState& state() const { return state_; }
    /// It was seen runnable and has not run since, so it still is.
    bool isRunnable() const { return state_.kind == ThreadState::Running && !ranSinceState_; }
    /// Call it every tick, after noteState(): the time since the last tick goes to the state last seen.
    void advanceTo(Nanoseconds now);
    /// It has run or been seen in another state than sleeping since the last report.
    bool awake() const;

    bool isDue(Nanoseconds now) const;
    /// The totals of a thread that did not run are as they were.
    bool wantsTotals(Nanoseconds now) const { return ranSinceTotals_ && isDue(now); }
    /// Whether the samples since the last report missed much of the time that it spent in very short waits.
    bool missedShortWaits(const Totals& totals) const;
    /// Samples that found it in such waits. From now on the missed time is divided as these are.
    void noteShortWaits(std::span<const ThreadState> waits);
    /// In % of the present tick.
    double fileWait(ThreadState::FileWait kind) const;
    /// `totals` is null if they were not wanted.
    void report(const Totals* totals, const Subject& subject, Batch& batch);
    /// Gives each series that has begun this gap, from where it left off. From then on it can give only gaps.
    void interrupt(const Reading& gap, Nanoseconds now, const Subject& subject, Batch& batch);
    bool interrupted() const { return interruption_.has_value(); }

private:
    using enum ThreadState::Kind;
    struct StateTime {
        Nanoseconds since{}; ///< Its last reading, or the start.
        Nanoseconds spent{};
        bool begun = false;
    };

    std::optional<Nanoseconds> missedTime(const Totals& totals) const;
    void correctStates(const Totals* totals, Nanoseconds span);
    void reportStates(const Subject& subject, Batch& batch);
    void reportTotals(const Totals& totals, const Subject& subject, Batch& batch);

    std::optional<Reading> interruption_; ///< Stands in for every value.
    Totals totals_;
    CpuShare user_;
    CpuShare system_;
    std::array<StateTime, 4> states_;
    ThreadState state_;
    std::vector<ThreadState> shortWaits_;
    double shortWaitShare_ = 0; ///< In % of the last report's span, for each of `shortWaits_`.
    Nanoseconds now_;
    Nanoseconds stateReadAt_;
    Nanoseconds reportedAt_;
    Nanoseconds totalsAt_;
    Nanoseconds pause_; ///< From the last report to the next, if the thread sleeps.
    bool hasRun_ = false;
    bool ranSinceState_ = false;
    bool recheckState_ = false;
    bool ranSinceTotals_ = false;
};

} // namespace loadline

#pragma once

#include "core/collect/batch.h"
#include "core/collect/cpu_share.h"
#include "core/collect/process/proc_stat.h"
#include "core/collect/thread/run_queue_wait.h"
#include "core/collect/thread/thread_detail.h"
#include "core/platform/files/kept_file.h"
#include "core/platform/system/machine.h"

#include <functional>

namespace loadline {

/// /proc/P/task/T/schedstat.
struct Schedstat {
    Nanoseconds running{};
    Nanoseconds waiting{}; ///< On a run queue.
    std::optional<std::int64_t> timeslices;
};

std::optional<Schedstat> parseSchedstat(std::string_view text);

Result<ProcStat> readThreadStat(const FileRoot& root, Pid process, Pid thread);

/// What the meters of all threads share in one tick.
struct ThreadScan {
    std::string buffer;
    Nanoseconds statePeriod{}; ///< The least time between two looks at a thread's state.
    int awake = 0;             ///< Counts the threads whose state is being looked at.
    int runnable = 0;          ///< Counts those last seen runnable.
    /// The least time between two looks at a sleeping thread. None while no such thread can be waiting for a CPU.
    std::optional<Nanoseconds> sleeperPeriod;
    Nanoseconds resamplePeriod{};  ///< The least time between two searches for a thread's short waits.
    Nanoseconds resampleBudget{};  ///< What is left of this tick's time for them.
    std::vector<int> ticklessCpus; ///< Those of `nohz_full`.
};

/// Measures one thread.
class ThreadMeter {
public:
    enum class Outcome : std::uint8_t { Measured, Unreadable, Gone };

    /// `bornAfter` is given for a thread that started since that time, when its counters were therefore 0.
    ThreadMeter(TaskId process, const ProcStat& stat, std::optional<Nanoseconds> bornAfter);

    /// `replaced` is asked whether the id has passed to another thread, if its time grew by more than has passed.
    Outcome measure(const Machine& machine, ThreadScan& scan, Batch& batch, const std::function<bool()>& replaced = {});
    /// The next reading is a baseline.
    void restart();

    bool hasEnded(const FileRoot& root) const;
    const ThreadInfo& info() const { return info_; }
    /// In % of the last tick.
    double fileWait(ThreadState::FileWait kind) const;

private:
    struct Counters {
        Nanoseconds running{};
        std::optional<Nanoseconds> waiting;
        std::optional<std::int64_t> timeslices;
    };

    Result<Counters> read(const FileRoot& root, std::string& buffer);
    Result<ProcStat> readStat(const FileRoot& root) const;
    Result<ProcStat> ifOfThisThread(Result<ProcStat> stat) const;
    /// Returns the thread's stat, if it had to be read.
    Result<std::optional<ProcStat>> measureDetail(const Machine& machine, const Counters& counters, Nanoseconds now,
                                                  ThreadScan& scan, Batch& batch);
    Result<ProcStat> rereadStat(const FileRoot& root, std::string& buffer);
    void checkIfWoken(const FileRoot& root, Nanoseconds now, const ThreadScan& scan);
    void resampleShortWaits(const Machine& machine, ThreadScan& scan);
    RunQueueWait::Interval intervalTo(const Counters& counters, Nanoseconds now, const ThreadScan& scan) const;
    void describe(const FileRoot& root, std::optional<ProcStat> stat, Nanoseconds now, Batch& batch);
    void report(const Counters& counters, const RunQueueWait::Interval& interval, Nanoseconds now, Batch& batch);

    ThreadInfo info_;
    KeptFile schedstat_;
    KeptFile stat_; ///< Opened only for a thread that runs, whose state is read often.
    WaitChannel waitChannel_;
    bool countsTicks_ = false;
    bool described_ = false;
    CpuShare running_;
    RunQueueWait waiting_;
    std::optional<ThreadDetail> detail_;
    Nanoseconds lastRunning_{};
    Nanoseconds lastRunningAt_{};
    std::optional<std::int64_t> lastTimeslices_;
    Nanoseconds ranAt_{}; ///< When its counters last moved.
    std::optional<unsigned> lastCpu_;
    Nanoseconds checkedIfWokenAt_{};
    std::optional<Nanoseconds> resampledAt_;
    bool ranSinceNamed_ = true;
    Nanoseconds namedAt_{};
    Nanoseconds namePeriod_{};
};

} // namespace loadline

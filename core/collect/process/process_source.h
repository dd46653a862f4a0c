#pragma once

#include "core/collect/process/detail_loader.h"
#include "core/collect/process/process_table.h"
#include "core/collect/process/watched_processes.h"

namespace loadline {

/// Every process's CPU share between two surveys of the table, for one reader with a pace of its own.
class SurveyRates {
public:
    struct Rate {
        const ProcessEntry* entry;
        std::optional<double> cpu; ///< Percent of one core; none for an older process that is seen for the first time.
    };

    /// One for each live process, by PID. Without a new survey, the shares of the last one.
    std::vector<Rate> update(const ProcessTable& table);
    /// The time between the two surveys.
    Nanoseconds span() const { return span_; }

private:
    struct Mark {
        TaskId id;
        Nanoseconds total;
        std::optional<double> cpu;
    };

    std::vector<Mark> marks_; ///< By PID.
    std::optional<Nanoseconds> surveyedAt_;
    Nanoseconds span_{};
};

/// In bytes. None for a kernel thread, and for a process whose main thread has exited, where stat says 0.
std::optional<double> residentBytes(const ProcStat& stat);

/// The pace of the process list and of everything else that looks at all processes. It is a little under a second, so
/// that a tick which comes a moment early still counts.
inline constexpr Nanoseconds surveyPeriod = std::chrono::milliseconds(950);
/// A survey this recent still serves for a list of the processes.
inline constexpr Nanoseconds freshSurvey = std::chrono::milliseconds(250);

/// The `process` source: finds processes, decides which are watched and measures those. It runs before the other
/// collectors and tells them what is watched.
class ProcessSource {
public:
    explicit ProcessSource(const Machine& machine);

    /// While `listWanted`, batches also hold the top ten processes by CPU and by memory.
    void configure(WatchList watch, bool listWanted);
    void describeCommandLines(bool wanted) { watched_.describeCommandLines(wanted); }
    void startRecording(Nanoseconds time, int cpus) { watched_.startRecording(time, cpus); }
    /// Another source has measured this process on a GPU. If it `works` there, the rule for GPU processes watches it.
    void noteGpuProcess(TaskId id, bool works);
    /// Another source has seen this process wait for a page of a file, or else for the file's server.
    void noteFileWait(TaskId id, bool forServer) { watched_.noteFileWait(id, forServer); }

    /// `timeout` is how long it may wait for command lines.
    std::vector<WatchedProcess> collect(bool baseline, Nanoseconds timeout, Batch& batch);

    /// Brings the table up to date, for the list of all processes.
    void prepareList();
    const ProcessTable& table() const { return table_; }
    const WatchSet& watchSet() const { return watchSet_; }

    /// Goes by what the last tick saw, unless `lookAgain`.
    bool namedProcessesEnded(bool lookAgain);

private:
    bool looksAtAll() const { return listWanted_ || watchSet_.hasPatterns(); }
    bool wantsCgroups() const { return listWanted_ || !watchSet_.list().cgroups.empty(); }
    void discover();
    void refreshYoungProcesses();
    void loadDetails(bool everyone, Nanoseconds timeout);
    void reportTopConsumers(Batch& batch);
    void followOthers(Batch& batch);

    Machine machine_;
    ProcessTable table_;
    DetailLoader details_;
    WatchSet watchSet_;
    WatchedProcesses watched_;
    SurveyRates topRates_;
    std::set<TaskId> others_; ///< In the recording without being watched.
    bool listWanted_ = false;
    bool needsOrigins_ = false; ///< Details were read without cgroups or ranks, which are now wanted.
    Nanoseconds slowWorkAt_{};
};

} // namespace loadline

#pragma once

#include "core/collect/process/disk_meter.h"
#include "core/collect/process/memory_kinds.h"
#include "core/collect/process/process_meter.h"
#include "core/collect/process/tree_account.h"
#include "core/collect/process/watch_set.h"

namespace loadline {

/// Measures the members of a watch set and their trees, and reports their starts and exits.
class WatchedProcesses {
public:
    explicit WatchedProcesses(Machine machine) : machine_(std::move(machine)) {}

    void describeCommandLines(bool wanted) { commandLines_ = wanted; }

    struct Findings {
        std::vector<WatchedProcess> alive;
        std::vector<TaskId> released; ///< Watched until now, and still running.
    };

    Findings measure(bool baseline, WatchSet& watchSet, ProcessTable& table, Batch& batch);
    /// Adds the descriptions that changed.
    void describe(const ProcessTable& table, Batch& batch);
    bool contains(TaskId id) const;

private:
    struct Tracked {
        ProcessMeter meter;
        DiskMeter disk;
        TaskId root;
        bool recorded = false; ///< Its series are being written.
        bool reported = false; ///< They were on this tick, which may have been its last.
        bool member = true;
        ProcessInfo described;
    };
    struct Tree {
        TreeAccount account;
        CpuShare share;
        int threads = 0;
        std::optional<Gap> failure;
        TreeDiskRates disk;
        MemoryKinds memory;
    };

    void measureMember(const WatchSet::Member& member, bool trees, ProcessTable& table, Batch& batch,
                       Findings& findings);
    void dropFormerMembers(ProcessTable& table, Batch& batch, Findings& findings);
    void chargeDeparture(const Tracked& gone);
    void reportDisks(std::optional<Nanoseconds> span, Batch& batch);
    void reportTrees(bool cpuClock, Batch& batch);
    void describe(Tracked& tracked, const ProcessTable& table, Batch& batch) const;

    Machine machine_;
    bool commandLines_ = true;
    std::map<TaskId, Tracked> tracked_;
    std::map<TaskId, Tree> trees_;
    std::optional<Nanoseconds> previousTick_;  ///< None during a baseline.
    std::optional<Nanoseconds> memoryKindsAt_; ///< When they were last reported.
    bool memoryKindsDue_ = false;
    std::string buffer_;
};

} // namespace loadline

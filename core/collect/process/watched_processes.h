#pragma once

#include "core/collect/batch.h"
#include "core/collect/process/disk_meter.h"
#include "core/collect/process/proc_status.h"
#include "core/collect/process/process_meter.h"
#include "core/collect/process/tree_account.h"
#include "core/collect/process/tree_sum.h"
#include "core/collect/process/watch_set.h"
#include "core/platform/process/orphans.h"

#include <array>

namespace loadline {

/// Reports anonymous, file-backed, shared and hugetlb memory apart, for the members of one tree and for the whole.
class MemoryKinds {
public:
    static constexpr Nanoseconds period = std::chrono::seconds(1);

    void reportMember(TaskId process, const MemoryUse& use, Batch& batch);
    /// Adds nothing if no member was reported.
    void reportTree(TaskId root, Batch& batch) const;

private:
    std::array<TreeSum, 4> sums_;
};

/// Measures the members of a watch set and their trees, and reports their starts and exits.
class WatchedProcesses {
public:
    explicit WatchedProcesses(Machine machine) : machine_(std::move(machine)) {}

    void describeCommandLines(bool wanted) { commandLines_ = wanted; }
    /// After the baselines. The first frame's interval begins at `time`, and no tree reads more than `cpus` could do.
    void startRecording(Nanoseconds time, int cpus)
    {
        previousTickStart_ = time;
        cpus_ = cpus;
    }

    struct Findings {
        std::vector<WatchedProcess> alive;
        std::vector<TaskId> released; ///< Watched until now, and still running.
    };

    /// `tickStart` is the time that the frame will have, on the monotonic clock.
    Findings measure(bool baseline, Nanoseconds tickStart, WatchSet& watchSet, ProcessTable& table, Batch& batch);
    /// Adds the descriptions that changed.
    void describe(const ProcessTable& table, Batch& batch);
    bool contains(TaskId id) const;
    void noteFileWait(TaskId id, bool forServer);

private:
    struct Tracked {
        ProcessMeter meter;
        DiskMeter disk;
        TaskId root;
        bool recorded = false; ///< Its series are being written.
        bool reported = false; ///< They were on this tick, which may have been its last.
        bool member = true;
        bool hasReaped = false; ///< A member that has gone was its child.
        ProcessInfo described;
    };
    struct Tree {
        TreeAccount account;
        TreeShare share;
        int threads = 0;
        int reapers = 0;
        bool missesChildren = false; ///< On this tick, some may have ended without leaving their counters to anyone.
        std::optional<Gap> failure;
        TreeDiskRates disk;
        MemoryKinds memory;
    };

    void measureMember(const WatchSet::Member& member, bool trees, ProcessTable& table, Batch& batch,
                       Findings& findings);
    Tracked* findPid(Pid pid);
    void dropFormerMembers(ProcessTable& table, Batch& batch, Findings& findings);
    void chargeDeparture(const Tracked& gone);
    void takeOrphans();
    void chargeOrphans(std::optional<Nanoseconds> span);
    void reportDisks(std::optional<Nanoseconds> span, Batch& batch);
    void reportTrees(bool cpuClock, Nanoseconds tickStart, Batch& batch);
    void describe(Tracked& tracked, const ProcessTable& table, Batch& batch) const;

    Machine machine_;
    bool commandLines_ = true;
    int cpus_ = 0;
    std::map<TaskId, Tracked> tracked_;
    std::map<TaskId, Tree> trees_;
    std::multimap<Pid, ReapedOrphan> orphans_; ///< Reaped by Loadline, and not yet charged to their trees.
    std::optional<Pid> newestPid_;
    bool anyForks_ = true; ///< On the whole machine, since the previous tick.
    Nanoseconds previousTickStart_{};
    std::optional<Nanoseconds> previousTick_;  ///< None during a baseline.
    std::optional<Nanoseconds> memoryKindsAt_; ///< When they were last reported.
    bool memoryKindsDue_ = false;
    std::string buffer_;
};

} // namespace loadline

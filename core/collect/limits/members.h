#pragma once

#include "core/collect/collector.h"
#include "core/collect/limits/cgroup_meter.h"

namespace loadline {

/// The cgroups that some watched processes are in.
struct Placement {
    Lineage cpu;
    Lineage memory;
    std::optional<Allowance> allowance; ///< None until it is measured.
    int members = 0;
    bool gainedArrival = false; ///< A watched process was born or moved here in this tick.
    bool lostMember = false;    ///< In this tick.
};

struct Member {
    WatchedProcess process;
    Placement* placement = nullptr;
    CpuSet cpus;           ///< Of all its threads. Empty if unknown.
    std::string cpuList;   ///< The same, as text.
    std::error_code error; ///< Why they are unknown.
    bool changed = true;   ///< It is new, or its CPUs changed, in this tick.

    CpuSet mainThreadCpus;
    Nanoseconds firstSeen{};
    std::uint64_t seenIn = 0;
};

/// Follows where each watched process may run and which cgroups it is in.
class Members {
public:
    explicit Members(FileRoot root) : root_(std::move(root)) {}

    /// Forgets everything, and finds the mounts afresh.
    void restart();
    /// Reads new processes at once, and the others if `due`. True if any came, went or changed.
    bool update(const std::vector<WatchedProcess>& watched, Nanoseconds now, bool due);

    const std::map<TaskId, Member>& all() const { return members_; }
    /// A placement stays for the tick in which it loses its last member.
    std::map<std::string, Placement>& placements() { return placements_; }
    const SourceStatus& status() const { return mounts_.status(); }

private:
    void takeTurns();
    Result<CpuSet> cpusOf(Pid process, Pid thread) const;
    void readMainThread(Member& member);
    /// Gives the number of threads that it read.
    int readThreads(Member& member);
    void readPlacement(Member& member);
    void leave(Member& member);

    FileRoot root_;
    CgroupMounts mounts_;
    CpuSet online_;
    std::map<TaskId, Member> members_;
    std::map<std::string, Placement> placements_; ///< By the text of /proc/PID/cgroup.
    std::uint64_t ticks_ = 0;
    bool changed_ = false;
    TaskId lastTurn_;
    int credit_ = 0;
};

} // namespace loadline

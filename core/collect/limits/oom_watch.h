#pragma once

#include "core/collect/limits/cgroup_mounts.h"
#include "core/model/frame.h"
#include "core/platform/files/kept_file.h"

#include <map>

namespace loadline {

/// Turns the kernel's counts of out-of-memory kills into events.
///
/// A cgroup counts its own victims, but systemd and container runtimes remove it with its last process, and a new one
/// can have a victim before it is first seen. The machine's count, less what the groups explain, settles those cases.
class OomWatch {
public:
    /// The memory cgroup of some watched processes, and what became of them since the previous check.
    struct Group {
        const Lineage* lineage = nullptr;
        bool occupied = false;
        bool gainedArrival = false;
        bool lostMember = false;
    };

    explicit OomWatch(FileRoot root) : root_(std::move(root)) {}

    /// Kills before this are not reported, unless a group that is already followed counted them.
    void start();
    /// `routine` is for the regular check, which also renews the machine's count.
    void check(const std::vector<Group>& groups, bool routine, std::vector<Event>& events);
    /// For the first tick, if it finds nothing to watch: a launched command may have been killed already.
    void checkMachine(std::vector<Event>& events);

private:
    struct Counter {
        std::string path;
        KeptFile file;
        std::optional<std::int64_t> kills;
        bool fresh = true;
        Group changes;
    };

    Counter& counterOf(const Lineage& lineage);
    /// The machine's kills since the previous call that no followed group has counted.
    std::int64_t takeUnexplained();

    FileRoot root_;
    std::string buffer_;
    std::map<std::string, Counter> counters_;  ///< By the path of the group that counts.
    std::map<std::string, Counter*> lineages_; ///< By the path of a process's group.
    std::optional<std::int64_t> machineKills_;
    std::int64_t explained_ = 0;
};

} // namespace loadline

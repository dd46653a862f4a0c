#include "core/collect/process/identify.h"
#include "core/collect/process/process_table.h"
#include "core/collect/read_failure.h"
#include "core/model/text.h"
#include "core/platform/system/system.h"

#include <algorithm>

namespace loadline {
namespace {

constexpr Pid maxProbes = 4096; // Beyond this many new ids, listing /proc is cheaper.

/// Listing /proc is only a net under the probing, so it is done the less often the more it costs.
Nanoseconds listingPeriod(std::size_t processes)
{
    using namespace std::chrono_literals;
    return std::clamp<Nanoseconds>(static_cast<std::int64_t>(processes) * 10ms, 10s, 60s);
}

bool mountHidesOtherUsers(const FileRoot& root)
{
    const std::string mounts = root.read("/proc/self/mounts").valueOr("");
    bool hides = false;
    for (const std::string_view line : split(mounts, '\n')) {
        if (line.find(" /proc proc ") != std::string_view::npos) {
            hides = line.find("hidepid=") != std::string_view::npos;
        }
    }
    return hides && !root.read("/proc/1/stat"); // Root and the mount's group are exempt.
}

} // namespace

ProcessTable::ProcessTable(Machine machine)
    : machine_(std::move(machine)),
      hidesOtherUsers_(mountHidesOtherUsers(machine_.root)),
      hasCpuClocks_(machine_.root.sharesPidNamespace() && processCpuTime(1)),
      // Containers often replace /proc/loadavg with an imitation, so it comes second.
      newestPidFile_(machine_.root.exists("/proc/sys/kernel/ns_last_pid") ? "/proc/sys/kernel/ns_last_pid"
                                                                          : "/proc/loadavg")
{
}

std::optional<Pid> ProcessTable::readNewestPid()
{
    if (!hasCpuClocks_) {
        return std::nullopt;
    }
    const std::string_view text = trimmed(newestPidFile_.read(machine_.root, buffer_).valueOr({}));
    const auto pid = parseNumber<Pid>(text.substr(text.rfind(' ') + 1));
    return pid > 0 ? pid : std::nullopt;
}

// The kernel hands out ids in rising order, so new processes are found by trying the ids since the last look, at a
// cost that does not depend on how many processes there are. Listing /proc catches what that cannot.
void ProcessTable::discover()
{
    const Nanoseconds now = machine_.clock->monotonic();
    const auto before = std::exchange(newestPid_, readNewestPid());
    const bool risen = before && newestPid_ && *newestPid_ >= *before;
    newcomers_.clear();
    if (risen && *newestPid_ - *before <= maxProbes && now - listedAt_ < listingPeriod(entries_.size())) {
        // An id is handed out a moment before its process can be seen, so each is tried on two calls.
        for (Pid pid = std::max(probedBefore_, *before - maxProbes) + 1; pid <= *newestPid_; ++pid) {
            if ((pid > *before || !entries_.contains(pid)) && processCpuTime(pid)) {
                examine(pid, 0);
            }
        }
    } else {
        listAll();
        listedAt_ = now;
    }
    probedBefore_ = risen ? *before : newestPid_.value_or(0);
    for (const Pid pid : newcomers_) {
        entries_.at(pid).missedAt = discoveredAt_.value_or(now);
        link(entries_.at(pid));
    }
    discoveredAt_ = now;
}

void ProcessTable::listAll()
{
    const auto listed = machine_.root.listNumbered("/proc");
    listingError_ = listed.error();
    if (!listed) {
        return;
    }
    std::vector<TaskId> gone;
    for (const auto& [pid, entry] : entries_) {
        if (!std::ranges::binary_search(*listed, pid, {}, &NumberedEntry::number) && !isHidden(machine_.root, pid)) {
            gone.push_back(entry.stat.id);
        }
    }
    for (const TaskId id : gone) {
        remove(id);
    }
    unreadable_ = 0;
    for (const auto& [pid, inode] : *listed) {
        // A process that reuses an id gets a folder with a new inode number.
        const auto known = entries_.find(pid);
        if ((known == entries_.end() || known->second.inode != inode) && !examine(pid, inode)) {
            ++unreadable_;
        }
    }
}

bool ProcessTable::examine(Pid pid, std::uint64_t inode)
{
    const auto stat = readProcStat(machine_.root, pid);
    if (!stat || !stat->groupLeader || stat->id.id != pid) {
        return stat || isAbsence(stat.error());
    }
    if (const auto known = entries_.find(pid); known != entries_.end()) {
        if (known->second.stat.id == stat->id) {
            known->second.inode = inode;
            update(*stat);
            return true;
        }
        remove(known->second.stat.id);
    }
    entries_[pid] = {.stat = *stat, .foundAt = machine_.clock->monotonic(), .inode = inode, .revision = ++revision_};
    newcomers_.push_back(pid);
    return true;
}

void ProcessTable::survey()
{
    surveyedAt_ = machine_.clock->monotonic();
    for (auto next = entries_.begin(); next != entries_.end();) {
        ProcessEntry& entry = (next++)->second;
        const TaskId id = entry.stat.id;
        // The clock is far cheaper than stat, and a process that has not run has hardly changed.
        const auto clock = hasCpuClocks_ ? processCpuTime(id.id) : std::nullopt;
        if (clock == entry.cpu) {
            continue;
        }
        refresh(id);
        if (find(id) != nullptr) {
            const Nanoseconds cpu = clock.value_or(entry.stat.cpu);
            entry.ranSinceDetails |= cpu != entry.cpu;
            entry.cpu = cpu;
        }
    }
}

bool ProcessTable::refresh(TaskId id)
{
    const auto stat = readProcStat(machine_.root, id.id);
    if (stat && stat->id == id) {
        update(*stat);
        return !stat->exited();
    }
    if (!stat && (!isAbsence(stat.error()) || isHidden(machine_.root, id.id))) {
        return true;
    }
    remove(id);
    return false;
}

// A process stays in /proc until it has been waited for.
void ProcessTable::expect(TaskId /*id*/) {}

bool ProcessTable::startedAfter(const ProcessEntry& entry, Nanoseconds time) const
{
    const Nanoseconds suspended = machine_.clock->sinceBoot() - machine_.clock->monotonic();
    // On a busy machine, `time` can come long after the discover() that it follows.
    return entry.foundAt > time && entry.stat.id.started + 2 * clockTick >= std::min(time, entry.missedAt) + suspended;
}

SourceStatus ProcessTable::status() const
{
    if (listingError_) {
        Gap gap = gapForRead("/proc", listingError_);
        gap.remedy = "Check that /proc is mounted, below the folder given to --sysroot if there is one.";
        return SourceStatus::from("process", gap);
    }
    if (hidesOtherUsers_ || unreadable_ > 0) {
        return SourceStatus::from("process", {GapReason::Partial, "other users' processes are hidden (hidepid)",
                                              "Run Loadline as the user who owns the job, or join the group that the "
                                              "gid= option of /proc names."});
    }
    return SourceStatus::working(
        "process", hasCpuClocks_ ? "CPU time in nanoseconds, and memory"
                                 : "CPU time in 10 ms ticks, since this /proc is of another PID namespace");
}

} // namespace loadline

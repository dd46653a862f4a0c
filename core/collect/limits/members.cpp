#include "core/collect/limits/members.h"

#include "core/collect/read_failure.h"
#include "core/platform/process/affinity.h"

#include <fmt/format.h>

#include <algorithm>

namespace loadline {
namespace {

/// Launchers such as taskset, numactl and systemd-run put a process in its place just after it starts.
constexpr Nanoseconds settlingTime = std::chrono::seconds(1);

/// What one round may spend on settled processes, in reads of a thread's mask.
constexpr int creditPerRound = 256;
constexpr int costOfPlacement = 4;

} // namespace

void Members::restart()
{
    mounts_ = CgroupMounts(root_);
    members_.clear();
    placements_.clear();
}

bool Members::update(const std::vector<WatchedProcess>& watched, Nanoseconds now, bool due)
{
    ++ticks_;
    changed_ = false;
    std::erase_if(placements_, [](const auto& entry) { return entry.second.members == 0; });
    for (auto& [text, placement] : placements_) {
        placement.gainedArrival = placement.lostMember = false;
    }
    if (!watched.empty() && (due || members_.empty())) {
        online_ = CpuSet::parse(root_.read("/sys/devices/system/cpu/online").valueOr(""));
    }
    for (const WatchedProcess& process : watched) {
        const auto [entry, isNew] = members_.try_emplace(process.id);
        Member& member = entry->second;
        changed_ |= isNew || member.process.root != process.root;
        member.process = process;
        member.changed = isNew;
        member.seenIn = ticks_;
        if (isNew) {
            member.firstSeen = process.newborn ? now : now - settlingTime;
        }
        const bool unsettled = isNew || process.ranExec || now - member.firstSeen < settlingTime;
        if (unsettled || due) {
            readMainThread(member);
        }
        if (unsettled) {
            readPlacement(member);
        }
    }
    for (auto entry = members_.begin(); entry != members_.end();) {
        if (entry->second.seenIn == ticks_) {
            ++entry;
        } else {
            leave(entry->second);
            entry = members_.erase(entry);
        }
    }
    if (due) {
        takeTurns();
    }
    return changed_;
}

/// A small job is read in full every round. A large one costs no more, and takes several.
void Members::takeTurns()
{
    credit_ = std::min(credit_, 0) + creditPerRound;
    auto next = members_.upper_bound(lastTurn_);
    for (std::size_t turns = 0; turns < members_.size() && credit_ > 0; ++turns, ++next) {
        next = next == members_.end() ? members_.begin() : next;
        lastTurn_ = next->first;
        readPlacement(next->second);
        credit_ -= costOfPlacement + readThreads(next->second);
    }
}

Result<CpuSet> Members::cpusOf(Pid process, Pid thread) const
{
    CpuSet cpus;
    if (root_.sharesPidNamespace()) {
        auto words = threadAffinity(thread);
        if (!words) {
            return words.error();
        }
        cpus = CpuSet(std::move(*words));
    } else {
        const auto status = root_.read(fmt::format("/proc/{}/task/{}/status", process, thread));
        if (!status) {
            return status.error();
        }
        constexpr std::string_view key = "\nCpus_allowed_list:";
        if (const auto found = status->find(key); found != std::string::npos) {
            const std::string_view rest = std::string_view(*status).substr(found + key.size());
            cpus = CpuSet::parse(rest.substr(0, rest.find('\n')));
        }
    }
    if (!online_.empty()) { // The status file also lists CPUs that are offline, or that could be plugged in.
        cpus &= online_;
    }
    if (cpus.empty()) {
        return std::make_error_code(std::errc::bad_message);
    }
    return cpus;
}

void Members::readMainThread(Member& member)
{
    const Pid pid = member.process.id.id;
    auto cpus = cpusOf(pid, pid);
    member.error = cpus.error();
    CpuSet found = std::move(cpus).valueOr({});
    if (found != member.mainThreadCpus) {
        member.mainThreadCpus = std::move(found);
        readThreads(member);
    }
}

int Members::readThreads(Member& member)
{
    const WatchedProcess& process = member.process;
    const Pid pid = process.id.id;
    CpuSet cpus = process.mainThreadExited ? CpuSet() : member.mainThreadCpus;
    int reads = 0;
    if (!member.error && process.threads > 1 && (cpus.empty() || cpus != online_)) {
        for (const NumberedEntry& thread : root_.listNumbered(fmt::format("/proc/{}/task", pid)).valueOr({})) {
            if (thread.number != pid && (cpus.empty() || cpus != online_)) {
                cpus |= cpusOf(pid, thread.number).valueOr({});
            }
            ++reads;
        }
    }
    if (cpus != member.cpus) {
        member.cpus = std::move(cpus);
        member.cpuList = member.cpus.list();
        member.changed = changed_ = true;
    }
    return reads;
}

void Members::readPlacement(Member& member)
{
    std::string folder = fmt::format("/proc/{}", member.process.id.id);
    if (member.process.mainThreadExited) { // cgroup v1 shows an exited thread in the root group.
        const auto threads = root_.listNumbered(folder + "/task").valueOr({});
        const auto live = std::ranges::find_if(
            threads, [&](const NumberedEntry& thread) { return thread.number != member.process.id.id; });
        folder += live == threads.end() ? "" : fmt::format("/task/{}", live->number);
    }
    const auto text = root_.read(folder + "/cgroup");
    const bool absent = isAbsence(text.error()); // It has just exited, or the kernel has no cgroups.
    if (absent && member.placement != nullptr) {
        return;
    }
    const auto [entry, isNew] = placements_.try_emplace(text ? *text : text.error().message());
    Placement& placement = entry->second;
    if (isNew && text) {
        placement.cpu = mounts_.locate(*text, "cpu");
        placement.memory = mounts_.locate(*text, "memory");
    } else if (isNew && !absent) {
        placement.cpu.gap = placement.memory.gap = gapForRead("/proc/PID/cgroup", text.error());
    }
    if (member.placement != &placement) {
        placement.gainedArrival |= member.process.newborn || member.placement != nullptr;
        leave(member);
        member.placement = &placement;
        ++placement.members;
    }
}

void Members::leave(Member& member)
{
    changed_ = true;
    if (Placement* placement = std::exchange(member.placement, nullptr)) {
        --placement->members;
        placement->lostMember = true;
    }
}

} // namespace loadline

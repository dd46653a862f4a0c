#include "core/collect/process/watched_processes.h"

namespace loadline {
namespace {

struct Kind {
    MemoryUse::Field field;
    MetricId ofProcess;
    MetricId ofTree;
    bool rare = false; ///< Few processes have any, and the others get no series.
};

constexpr std::array<Kind, 4> kinds{{
    {&MemoryUse::anonymous, "process.memory.anonymous", "tree.memory.anonymous"},
    {&MemoryUse::file, "process.memory.file", "tree.memory.file"},
    {&MemoryUse::shared, "process.memory.shared", "tree.memory.shared"},
    {&MemoryUse::hugetlb, "process.memory.hugetlb", "tree.memory.hugetlb", true},
}};

constexpr Method kindsFromStatus{"status", MemoryKinds::period};

} // namespace

void MemoryKinds::reportMember(TaskId process, const MemoryUse& use, Batch& batch)
{
    for (std::size_t i = 0; i < sums_.size(); ++i) {
        if (kinds[i].rare && !(use.*kinds[i].field)) {
            continue;
        }
        const Reading bytes = use.reading(kinds[i].field);
        batch.add(kinds[i].ofProcess, {.process = process}, bytes, kindsFromStatus);
        sums_[i].add(bytes);
    }
}

void MemoryKinds::reportTree(TaskId root, Batch& batch) const
{
    for (std::size_t i = 0; i < sums_.size(); ++i) {
        if (const auto total = sums_[i].total()) {
            batch.add(kinds[i].ofTree, {.process = root}, *total, kindsFromStatus);
        }
    }
}

WatchedProcesses::Findings WatchedProcesses::measure(bool baseline, Nanoseconds tickStart, WatchSet& watchSet,
                                                     ProcessTable& table, Batch& batch)
{
    const Nanoseconds now = machine_.clock->monotonic();
    if (baseline) {
        previousTick_.reset();
        memoryKindsAt_.reset();
        trees_.clear();
    }
    // A tick that comes a moment early still counts.
    memoryKindsDue_ = !baseline && (!memoryKindsAt_ || now - *memoryKindsAt_ >= MemoryKinds::period * 19 / 20);
    if (memoryKindsDue_) {
        memoryKindsAt_ = now;
    }
    for (auto& [id, tracked] : tracked_) {
        tracked.member = false;
        tracked.reported = false;
        if (baseline) {
            tracked.meter.restart();
        }
    }
    anyForks_ = std::exchange(newestPid_, table.newestPid()) != table.newestPid() || !newestPid_;
    Findings findings;
    for (const WatchSet::Member& member : watchSet.members()) {
        measureMember(member, watchSet.list().children, table, batch, findings);
    }
    const auto span = previousTick_ ? std::optional(now - *previousTick_) : std::nullopt;
    takeOrphans();
    dropFormerMembers(table, batch, findings);
    chargeOrphans(span);
    reportDisks(span, batch);
    if (watchSet.list().children) {
        reportTrees(table.hasCpuClocks(), tickStart, batch);
    } else {
        trees_.clear();
    }
    for (const auto& [id, tracked] : tracked_) {
        if (id == tracked.root && tracked.meter.stat().exited()) {
            watchSet.retire(id);
        }
    }
    previousTick_ = now;
    previousTickStart_ = tickStart;
    return findings;
}

void WatchedProcesses::measureMember(const WatchSet::Member& member, bool trees, ProcessTable& table, Batch& batch,
                                     Findings& findings)
{
    const ProcessEntry* entry = table.find(member.id);
    if (entry == nullptr) {
        return;
    }
    const bool first = !tracked_.contains(member.id);
    const bool newborn = first && previousTick_ && table.startedAfter(*entry, *previousTick_);
    if (first) {
        const auto bornAfter = newborn ? previousTick_ : std::nullopt;
        tracked_.emplace(member.id, Tracked{ProcessMeter(entry->stat, table.hasCpuClocks(), bornAfter),
                                            DiskMeter(member.id.id, newborn)});
    }
    Tracked& tracked = tracked_.at(member.id);
    ProcessMeter& meter = tracked.meter;
    const auto outcome = meter.read(machine_, *entry, buffer_);
    tracked.root = member.root;
    tracked.member = outcome != ProcessMeter::Outcome::Gone;
    if (!tracked.member) {
        table.remove(member.id);
        return;
    }
    table.update(meter.stat());
    tracked.disk.read(meter, trees, machine_.root, buffer_);

    Tree& tree = trees_[member.root];
    tree.threads += meter.stat().threads;
    tree.missesChildren |= meter.stat().ignoresChildExits && meter.mayHaveRun() && anyForks_;
    if (meter.progress()) {
        tree.account.addProgress(meter.progress()->own, meter.progress()->reaped);
    } else if (meter.failure()) {
        tree.failure = {GapReason::Partial, "a process of the tree cannot be read", meter.failure()->remedy};
    } else if (!first && previousTick_) {
        tree.failure = {GapReason::Partial, "a process of the tree has only just become readable", {}};
    }

    const bool exited = meter.stat().exited();
    const bool wasRecorded = tracked.recorded;
    tracked.recorded = member.watch != ProcessRow::Watch::No && (!exited || wasRecorded || newborn);
    if (!tracked.recorded) {
        if (wasRecorded) {
            tracked.described = {};
            findings.released.push_back(member.id);
        }
        return;
    }
    describe(tracked, table, batch);
    tracked.reported = true;
    if (const auto memory = meter.report(machine_.root, buffer_, batch); memory && memoryKindsDue_) {
        tree.memory.reportMember(member.id, *memory, batch);
    }
    if (newborn) {
        batch.events.push_back({.kind = Event::Kind::Start, .process = member.id});
    }
    if (exited) {
        batch.events.push_back({.kind = Event::Kind::Exit, .process = member.id});
        tracked.recorded = false;
    } else {
        const TaskId root = trees ? member.root : TaskId();
        findings.alive.push_back({member.id, newborn, meter.stat().threads, meter.stat().state == 'Z', meter.ranExec(),
                                  root, meter.stat().killed});
    }
}

void WatchedProcesses::dropFormerMembers(ProcessTable& table, Batch& batch, Findings& findings)
{
    for (const auto& [id, tracked] : tracked_) {
        if (tracked.member) {
            continue;
        }
        const bool gone = table.find(id) == nullptr;
        if (gone) {
            chargeDeparture(tracked);
        }
        if (tracked.recorded && gone) {
            batch.events.push_back({.kind = Event::Kind::Exit, .process = id});
        } else if (tracked.recorded) {
            findings.released.push_back(id);
        }
    }
    std::erase_if(tracked_, [](const auto& entry) { return !entry.second.member; });
}

WatchedProcesses::Tracked* WatchedProcesses::findPid(Pid pid)
{
    const auto found = tracked_.lower_bound({pid, TaskId::unknownStart});
    return found != tracked_.end() && found->first.id == pid ? &found->second : nullptr;
}

/// Its counters went to its parent, and with a parent that has gone too, on up, or to Loadline if one was an orphan.
/// Outside the tree it is nobody's debt.
void WatchedProcesses::chargeDeparture(const Tracked& gone)
{
    const Tracked* child = &gone;
    for (std::size_t steps = 0; steps <= tracked_.size(); ++steps) {
        if (const auto orphan = orphans_.find(child->meter.stat().id.id); orphan != orphans_.end()) {
            trees_[gone.root].account.addDeparture(gone.meter.counted());
            ReapedOrphan& reaped = orphan->second;
            const DiskBytes counted = gone.disk.counted(); // While it lived.
            reaped.bytesRead = std::max<std::int64_t>(reaped.bytesRead - counted.read, 0);
            reaped.bytesWritten = std::max<std::int64_t>(reaped.bytesWritten - counted.written, 0);
            return;
        }
        Tracked* parent = findPid(child->meter.stat().parent);
        if (parent == nullptr) {
            return;
        }
        if (parent->meter.stat().ignoresChildExits) {
            trees_[parent->root].missesChildren = true;
            return;
        }
        if (parent->member) {
            trees_[parent->root].account.addDeparture(gone.meter.counted());
            parent->disk.inherit(gone.disk);
            parent->hasReaped = true;
            return;
        }
        child = parent;
    }
}

/// Call it after the members have been read, so that every orphan which was found gone is among them.
void WatchedProcesses::takeOrphans()
{
    if (!machine_.root.sharesPidNamespace()) {
        return;
    }
    const std::vector<ReapedOrphan> reaped = takeReapedOrphans();
    if (findPid(machine_.root.ownPid()) == nullptr) { // If Loadline is a member, they show in its own counters.
        for (const ReapedOrphan& orphan : reaped) {
            orphans_.emplace(orphan.pid, orphan);
        }
    }
}

/// They count as if the launched command had waited for them.
void WatchedProcesses::chargeOrphans(std::optional<Nanoseconds> span)
{
    std::erase_if(orphans_, [&](const auto& entry) {
        const ReapedOrphan& orphan = entry.second;
        if (findPid(orphan.pid) != nullptr) {
            return false; // It was still there when it was read, and will be found gone on the next tick.
        }
        const Tracked* command = findPid(orphan.command);
        if (command != nullptr && command->meter.progress() && span > Nanoseconds{0}) {
            const auto rate = [&](std::int64_t bytes) { return static_cast<double>(bytes) / toSeconds(*span); };
            Tree& tree = trees_[command->root];
            tree.account.addProgress({}, orphan.cpu);
            tree.disk.add(DiskRates{rate(orphan.bytesRead), rate(orphan.bytesWritten)});
        }
        return true;
    });
}

void WatchedProcesses::reportDisks(std::optional<Nanoseconds> span, Batch& batch)
{
    for (auto& [id, tracked] : tracked_) {
        const auto rates = tracked.disk.settle(span);
        if (rates || !tracked.meter.stat().exited()) {
            trees_[tracked.root].disk.add(rates);
        }
        if (rates && tracked.reported) {
            rates->report(id, batch);
        }
    }
}

void WatchedProcesses::reportTrees(bool cpuClock, Nanoseconds tickStart, Batch& batch)
{
    const auto [method, qualifier] = treeCpuMethod(cpuClock);
    const Nanoseconds lateness = machine_.clock->monotonic() - tickStart;
    for (const auto& [id, tracked] : tracked_) {
        trees_[tracked.root].reapers += tracked.hasReaped ? 1 : 0;
    }
    std::erase_if(trees_, [this](const auto& entry) {
        const auto root = tracked_.find(entry.first);
        return root == tracked_.end() || root->second.root != entry.first;
    });
    for (auto& [root, tree] : trees_) {
        const ProcessMeter& meter = tracked_.at(root).meter;
        const bool incomplete = std::exchange(tree.missesChildren, false);
        if (incomplete) {
            tree.disk.add(std::nullopt);
        }
        std::exchange(tree.disk, {}).report(root, batch);
        std::exchange(tree.memory, {}).reportTree(root, batch);
        if (!tree.share.started() && previousTick_ && meter.progress()) {
            tree.share.restartAt({}, previousTickStart_);
        }
        const int threads = std::max(std::exchange(tree.threads, 0), 1);
        // After the root's exit there is no next interval to carry anything into.
        const Nanoseconds lag = meter.stat().exited() ? Nanoseconds{0} : threads * (cpuLagPerThread + lateness);
        const Nanoseconds total = tree.account.settle(std::exchange(tree.reapers, 0));
        const auto share = tree.share.advanceTo(total, tickStart, {threads, lag, cpus_});
        if (const auto failure = std::exchange(tree.failure, std::nullopt)) {
            batch.add("tree.cpu", {.process = root}, *failure, method);
        } else if (share) {
            batch.add("tree.cpu", {.process = root}, {*share, incomplete ? Qualifier::LowerBound : qualifier}, method);
        }
    }
}

void WatchedProcesses::describe(const ProcessTable& table, Batch& batch)
{
    for (auto& [id, tracked] : tracked_) {
        if (tracked.recorded) {
            describe(tracked, table, batch);
        }
    }
}

void WatchedProcesses::describe(Tracked& tracked, const ProcessTable& table, Batch& batch) const
{
    const ProcessEntry* entry = table.find(tracked.meter.stat().id);
    if (entry == nullptr) {
        return;
    }
    ProcessInfo& info = tracked.described;
    const std::string_view line = commandLines_ ? entry->details.commandLine : std::string_view();
    if (!info.id || info.name != entry->stat.name || info.commandLine != line) {
        info = {entry->stat.id, info.id ? info.parent : entry->ancestor, entry->stat.name, std::string(line), true};
        batch.processes.push_back(info);
    }
}

void WatchedProcesses::noteFileWait(TaskId id, bool forServer)
{
    if (const auto found = tracked_.find(id); found != tracked_.end()) {
        found->second.disk.noteFileWait(forServer);
    }
}

bool WatchedProcesses::contains(TaskId id) const
{
    const auto found = tracked_.find(id);
    return found != tracked_.end() && found->second.recorded;
}

} // namespace loadline

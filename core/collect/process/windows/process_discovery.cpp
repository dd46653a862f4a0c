#include "core/collect/process/identify.h"
#include "core/collect/process/process_table.h"
#include "core/collect/process/windows/listed_stat.h"
#include "core/collect/read_failure.h"

namespace loadline {
namespace {

ProcessEntry newEntry(const ProcStat& stat, Nanoseconds now, std::uint64_t revision)
{
    return {.stat = stat, .foundAt = now, .details = {.executable = withoutEnding(stat.name)}, .revision = revision};
}

} // namespace

ProcessTable::ProcessTable(Machine machine) : machine_(std::move(machine)) {}

// A process that has left the list stays for one more call, as a zombie would: its meter can take a last reading, and
// the children that it started meanwhile find their family.
void ProcessTable::discover()
{
    const auto list = listTasks();
    listingError_ = list.error();
    if (!list) {
        return;
    }
    listedAt_ = machine_.clock->monotonic();
    for (auto next = entries_.begin(); next != entries_.end();) {
        ProcessEntry& entry = (next++)->second;
        const ListedProcess* listed = list->find(entry.stat.id.id);
        if (listed != nullptr ? listed->id != entry.stat.id : entry.stat.exited()) {
            remove(entry.stat.id);
        } else if (listed == nullptr) {
            markExited(entry.stat);
            entry.listed = {.at = listedAt_};
        }
    }
    std::vector<Pid> added;
    for (const ListedProcess& process : list->processes) {
        const Pid pid = process.id.id;
        if (entries_.contains(pid)) {
            update(statOf(process));
        } else {
            entries_[pid] = newEntry(statOf(process), listedAt_, ++revision_);
            added.push_back(pid);
        }
        entries_[pid].listed = {listedAt_, process.peakWorkingSet, process.privateBytes};
    }
    for (const Pid pid : added) {
        link(entries_.at(pid)); // It refuses a parent that is younger than its child.
    }
}

void ProcessTable::survey()
{
    surveyedAt_ = listedAt_;
    for (auto& [pid, entry] : entries_) {
        entry.cpu = entry.stat.cpu;
    }
}

bool ProcessTable::refresh(TaskId id)
{
    const auto stat = readProcStat(machine_.root, id.id);
    return stat ? stat->id == id && !stat->exited() : !isAbsence(stat.error());
}

void ProcessTable::expect(TaskId id)
{
    if (entries_.empty() || entries_.contains(id.id)) { // Before the first list, it would find no parent.
        return;
    }
    if (auto stat = readProcStat(machine_.root, id.id); stat && stat->id == id) {
        stat->state = 'S'; // Its exit is for discover() to find.
        link(entries_[id.id] = newEntry(*stat, machine_.clock->monotonic(), ++revision_));
    }
}

// The list is complete each time. A start time would say less, since it moves when the wall clock is set.
bool ProcessTable::startedAfter(const ProcessEntry& entry, Nanoseconds time) const
{
    return entry.foundAt > time;
}

SourceStatus ProcessTable::status() const
{
    if (listingError_) {
        return SourceStatus::from("process", gapForRead("the list of processes", listingError_));
    }
    return SourceStatus::working("process", "CPU time in clock ticks, and memory");
}

} // namespace loadline

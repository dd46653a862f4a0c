#include "core/sampling/process_lister.h"

#include <cmath>
#include <set>

namespace loadline {
namespace {

/// One figure for each process from its figures on all devices. With a gap among them it is only a lower bound.
template <typename Combine>
std::map<TaskId, Reading> byProcess(const FrameBuilder& frames, MetricId metricId, Combine combine)
{
    std::map<TaskId, Reading> figures;
    for (const auto& [subject, reading] : frames.newest(metric(metricId))) {
        if (!subject.part.empty()) {
            continue;
        }
        const auto [entry, isNew] = figures.try_emplace(subject.process, reading);
        const auto before = entry->second.value();
        const auto value = reading.value();
        if (!isNew && before && value) {
            entry->second = {combine(*before, *value), std::max(entry->second.qualifier(), reading.qualifier())};
        } else if (!isNew && (before || value)) {
            entry->second = {before ? *before : *value, Qualifier::LowerBound};
        }
    }
    return figures;
}

/// A driver's id that matches no process that can be seen has no start time.
std::set<TaskId> namelessAmong(const std::map<TaskId, Reading>& figures)
{
    std::set<TaskId> nameless;
    for (const auto& [id, reading] : figures) {
        if (id.started == TaskId::unknownStart) {
            nameless.insert(id);
        }
    }
    return nameless;
}

template <typename Value>
std::optional<Value> lookUp(const std::map<TaskId, Value>& values, TaskId id)
{
    const auto found = values.find(id);
    return found != values.end() ? std::optional(found->second) : std::nullopt;
}

} // namespace

ProcessListChanges ProcessLister::changes(const ProcessSource& source, const FrameBuilder& frames)
{
    const auto gpu = byProcess(frames, "process.gpu.utilization", [](double a, double b) { return std::max(a, b); });
    const auto gpuMemory = byProcess(frames, "process.gpu.memory", std::plus());
    std::map<TaskId, ProcessRow::Watch> watch;
    for (const WatchSet::Member& member : source.watchSet().members()) {
        watch[member.id] = member.watch;
    }

    ProcessListChanges changes{.complete = !std::exchange(sentAny_, true), .unreadable = source.table().unreadable()};
    auto sent = sent_.begin();
    const auto removeUpTo = [&](auto isBefore) {
        for (; sent != sent_.end() && isBefore(sent->first); sent = sent_.erase(sent)) {
            changes.removed.push_back(sent->first);
        }
    };
    ProcessRow row; // Reused, so that an unchanged process allocates nothing.
    const auto send = [&] {
        row.gpu = lookUp(gpu, row.id);
        row.gpuMemory = lookUp(gpuMemory, row.id);
        removeUpTo([&](TaskId other) { return other < row.id; });
        sent = sent_.try_emplace(sent, row.id);
        if (sent->second != row) {
            sent->second = row;
            changes.changed.push_back(row);
        }
        ++sent;
    };
    std::set<TaskId> nameless = namelessAmong(gpu);
    nameless.merge(namelessAmong(gpuMemory));
    const auto sendNamelessUpTo = [&](auto isBefore) {
        for (; !nameless.empty() && isBefore(*nameless.begin()); nameless.erase(nameless.begin())) {
            row = {.id = *nameless.begin()};
            send();
        }
    };
    for (const auto& [entry, cpu] : rates_.update(source.table())) {
        const TaskId id = entry->stat.id;
        sendNamelessUpTo([id](TaskId other) { return other < id; });
        row.id = id;
        row.parent = entry->ancestor;
        row.name = entry->stat.name;
        row.user = entry->details.user;
        row.commandLine = entry->details.commandLine;
        row.cgroup = entry->details.cgroup;
        row.container = entry->details.container;
        row.rank = entry->details.rank;
        row.kernelThread = entry->stat.kernelThread;
        row.threads = entry->stat.threads;
        row.watch = lookUp(watch, id).value_or(ProcessRow::Watch::No);
        row.cpu = cpu ? std::optional(std::round(*cpu * 10) / 10) : std::nullopt;
        row.resident = residentBytes(entry->stat);
        send();
    }
    sendNamelessUpTo([](TaskId /*other*/) { return true; });
    removeUpTo([](TaskId /*other*/) { return true; });
    return changes;
}

} // namespace loadline

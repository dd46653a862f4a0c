#include "core/analysis/findings/gpu_memory_pool.h"
#include "core/analysis/findings/growth.h"
#include "core/analysis/findings/rule.h"
#include "core/model/units.h"

#include <fmt/format.h>

#include <algorithm>

namespace loadline {
namespace {

constexpr double minGpuMemoryRise = 32.0 * (1 << 20);
/// The ranks of one job all leak alike.
constexpr std::size_t maxGpuLeaks = 3;

struct Leak {
    const DeviceInfo* device = nullptr;
    const SeriesInfo* series = nullptr;
    Growth growth;
};

GpuMemoryPool poolAt(const MemoryHistory& memory, const DeviceInfo& device, Nanoseconds time)
{
    return memoryPoolOf(device, [&](MetricId id, std::string part) {
        return memory.valueAt(memory.find(id, {.device = device.id, .part = std::move(part)}), time);
    });
}

bool watchesAny(const Directory& directory)
{
    return std::ranges::any_of(directory.processes(), [](const auto& entry) { return entry.second.watched; });
}

/// The processes' own memory, so that a neighbour's growth is not blamed on them. Failing that, the device's. Empty
/// for a GPU that is not the job's.
SeriesList candidates(const MemoryHistory& memory, const DeviceInfo& device)
{
    SeriesList list = memory.series("process.gpu.memory");
    std::ranges::copy(memory.series("process.gpu.memory.system"), std::back_inserter(list));
    std::erase_if(list, [&](const SeriesInfo* series) {
        const auto last = memory.snapshot().last(series->id);
        const Gap* gap = last ? last->reading.gap() : nullptr;
        return series->subject.device != device.id || (gap != nullptr && gap->reason == GapReason::Denied);
    });
    const bool measured = std::ranges::any_of(list, [&](const SeriesInfo* series) {
        return memory.snapshot().statistics(series->id, memory.range()).count > 0;
    });
    if (measured || (list.empty() && watchesAny(memory.directory()))) {
        return list;
    }
    const SeriesInfo* used = memory.find(poolAt(memory, device, memory.range().to).usedMetric, {.device = device.id});
    return used != nullptr ? SeriesList{used} : SeriesList{};
}

Draft describeLeak(const MemoryHistory& memory, const Leak& leak)
{
    const auto& [device, series, growth] = leak;
    const GpuMemoryPool pool = poolAt(memory, *device, growth.range.to);
    const bool spilling = series->metric == &metric("process.gpu.memory.system");
    const bool system = spilling || series->metric == &metric("gpu.memory.system.used");
    const auto room =
        spilling && !pool.ofHost ? memory.valueAt(memory.find("memory.available"), growth.range.to) : pool.room;
    const std::string owner = series->subject.process ? " of " + nameOf(memory.directory(), series->subject) : "";

    Finding finding{.range = growth.range};
    finding.summary = fmt::format("The {}{} {} {} grew steadily by {} a minute", system ? "system memory" : "memory",
                                  owner, system ? "for" : "on", nameOf(memory.directory(), {.device = device->id}),
                                  formatValue(growth.perSecond * 60, Unit::Bytes));
    finding.evidence.push_back({"Growth", growth.perSecond, Unit::BytesPerSecond, {series->id}});
    finding.evidence.push_back({"In use at the end", growth.level, Unit::Bytes, {series->id}});
    if (const auto left = room ? growth.timeToFill(*room) : std::nullopt) {
        finding.summary += fmt::format(", which fills the rest in {}", formatDuration(*left));
        finding.evidence.push_back({"Memory left", *room, Unit::Bytes, {}});
        finding.evidence.push_back({"Time until it is full", toSeconds(*left), Unit::Seconds, {}});
    }
    finding.summary += '.';
    finding.summary += owner.empty() && watchesAny(memory.directory()) ? wholeGpuNote : "";
    return {std::move(finding),
            {{"Look for tensors or buffers that are kept from step to step, such as a loss that is summed with its "
              "graph, or a cache with no bound."}}};
}

} // namespace

Verdict gpuMemoryGrowth(const MemoryHistory& memory)
{
    std::vector<Leak> leaks;
    bool used = false;
    bool checked = false;
    for (const auto& [id, device] : memory.directory().devices()) {
        for (const SeriesInfo* series :
             isSplit(memory.directory(), device) ? SeriesList{} : candidates(memory, device)) {
            used = true;
            checked = checked || longEnoughForGrowth(memory, *series);
            if (const auto growth = steadyGrowth(memory, *series, minGpuMemoryRise)) {
                leaks.push_back({&device, series, *growth});
            }
        }
    }
    if (!used && (memory.directory().devices().empty() || watchesAny(memory.directory()))) {
        return Verdict::cannotCheck(whyNoGpuOfJob(memory.directory()));
    }
    if (!checked) {
        return Verdict::cannotCheck(
            memory.whyMissing("gpu.memory.used", fmt::format("{} of GPU memory use", formatDuration(shortestGrowth))));
    }
    std::ranges::stable_sort(leaks, std::greater{}, [](const Leak& leak) { return leak.growth.perSecond; });
    Verdict verdict;
    for (const Leak& leak : std::span(leaks).first(std::min(leaks.size(), maxGpuLeaks))) {
        verdict.found.push_back(describeLeak(memory, leak));
    }
    return verdict;
}

} // namespace loadline

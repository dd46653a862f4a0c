#include "core/analysis/findings/gpu_memory_pool.h"
#include "core/analysis/findings/rule.h"
#include "core/model/units.h"

#include <fmt/format.h>

#include <algorithm>

namespace loadline {
namespace {

/// Above what JAX (75 %) and vLLM (90 %) reserve as they start.
constexpr double fullFrom = 95;
constexpr double spilledFrom = 256.0 * (1 << 20);
/// In points. Use that moves less than this may be one reservation.
constexpr double levelWithin = 0.5;

struct Memory {
    GpuMemoryPool pool;
    Profile fullness;
    SeriesList evictedSeries;
    Profile evicted;
};

Memory memoryOf(const Scope& scope, const GpuJob& job, const JobGpu& gpu)
{
    Memory memory;
    memory.pool = memoryPoolOf(scope, gpu);
    for (std::size_t window = 0; window < scope.windows(); ++window) {
        const auto room = memory.pool.room[window];
        const auto size = memory.pool.size[window];
        memory.fullness.push_back(room && size > 0 ? std::optional(100 - 100 * *room / *size) : std::nullopt);
    }
    if (!memory.pool.ofHost) {
        memory.evictedSeries = seriesOn(scope, job, gpu, "process.gpu.memory.evicted");
    }
    memory.evicted = scope.total(memory.evictedSeries);
    return memory;
}

bool isLevel(const Profile& fullness, const Stretch& stretch)
{
    const double mean = meanOver(fullness, stretch).value_or(0);
    const auto windows = std::span(fullness).subspan(stretch.first, stretch.end - stretch.first);
    return std::ranges::all_of(windows, [&](auto value) { return !value || std::abs(*value - mean) < levelWithin; });
}

Finding describePressure(const GpuJob& job, const std::vector<Memory>& memories, const AffectedGpus& affected)
{
    const Stretch& stretch = affected.stretch;
    Finding finding{.range = stretch.range};
    double fullest = 0;
    double spilled = 0;
    bool level = true;
    bool ofHost = true;
    for (const std::size_t index : affected.gpus) {
        const Memory& memory = memories[index];
        const std::string& name = job.gpus[index].name;
        if (const auto fullness = meanOver(memory.fullness, stretch)) {
            const double room = meanOver(memory.pool.room, stretch).value_or(0);
            finding.evidence.push_back({"Memory taken on " + name, *fullness, "%", idsOf(memory.pool.used)});
            finding.evidence.push_back({"Memory left on " + name, room, "B", idsOf(memory.pool.used)});
            fullest = std::max(fullest, *fullness);
        }
        if (const double evicted = meanOver(memory.evicted, stretch).value_or(0); evicted > 0) {
            finding.evidence.push_back({"Pushed out of " + name, evicted, "B", idsOf(memory.evictedSeries)});
            spilled += evicted;
        }
        level = level && isLevel(memory.fullness, stretch);
        ofHost = ofHost && memory.pool.ofHost;
    }
    finding.advice = "Use a smaller batch, model or scene, or lower precision, and close other programs on the GPU.";
    if (spilled >= spilledFrom || fullest < fullFrom) {
        finding.summary = fmt::format("The job's memory on {} spilled: {} of it was pushed out to system memory.",
                                      affected.names, formatValue(spilled, "B"));
        return finding;
    }
    finding.summary = fmt::format("The {} {} was {}{:.0f} % full.", ofHost ? "system memory available to" : "memory of",
                                  affected.names, affected.gpus.size() > 1 ? "up to " : "", fullest);
    if (level) {
        finding.advice = "The level did not move, so it may be harmless: some allocators, such as TensorFlow's, "
                         "reserve nearly everything up front. If not: " +
                         finding.advice;
    }
    return finding;
}

} // namespace

Verdict gpuMemoryPressure(const Scope& scope)
{
    const GpuJob job = wholeGpuJob(scope);
    if (job.gpus.empty()) {
        return Verdict::cannotCheck(whyNoGpu(scope));
    }
    std::vector<Memory> memories;
    memories.reserve(job.gpus.size());
    for (const JobGpu& gpu : job.gpus) {
        memories.push_back(memoryOf(scope, job, gpu));
    }
    const auto affected = affectedGpus(scope, job, [&](std::size_t gpu, std::size_t window) {
        return memories[gpu].fullness[window] >= fullFrom || memories[gpu].evicted[window] >= spilledFrom;
    });
    if (affected) {
        return Verdict::of(describePressure(job, memories, *affected));
    }
    if (std::ranges::none_of(memories, hasValues, &Memory::fullness)) {
        return Verdict::cannotCheck(scope.whyMissing("gpu.memory.total", "how full the GPU's memory is"));
    }
    return {};
}

} // namespace loadline

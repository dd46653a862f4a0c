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
constexpr double levelWithin = 1;

constexpr Quantity memoryTaken{"Memory taken on ", Unit::Percent};
constexpr Quantity memoryLeft{"Memory left on ", Unit::Bytes};
constexpr Quantity pushedOut{"Pushed out of ", Unit::Bytes};
constexpr Quantity underPressure{"Under pressure: ", Unit::One};
constexpr Quantity inHostPool{"In the host's memory", Unit::One};

std::string judgePressure(const Job& job, const Holds& holds)
{
    const Slice& slice = job.slice;
    Tally* tally = nullptr;
    bool known = false;
    for (const JobGpu* gpu : job.gpus()) {
        const GpuMemoryPool pool = memoryPoolOf(*gpu->device, [&](MetricId id, std::string part) {
            return slice.mean(slice.find(id, gpu->subject(std::move(part))));
        });
        const auto taken =
            pool.room && pool.size > 0 ? std::optional(100 - 100 * *pool.room / *pool.size) : std::nullopt;
        RecentList evictions = pool.ofHost ? RecentList() : slice.series("process.gpu.memory.evicted");
        std::erase_if(evictions, [&](const RecentSeries* each) { return each->subject().device != gpu->device->id; });
        const auto evicted = slice.total(evictions);
        known = known || taken;
        if (taken < fullFrom && evicted < spilledFrom) {
            continue;
        }
        tally = tally != nullptr ? tally : &holds({}, true);
        const RecentList used{slice.find(pool.usedMetric, gpu->subject())};
        gpu->note(*tally);
        tally->add(underPressure, 1, {}, gpu->name);
        tally->add(inHostPool, pool.ofHost ? 1 : 0);
        tally->add(memoryTaken, taken, used, gpu->name);
        tally->add(memoryLeft, pool.room, used, gpu->name);
        tally->add(pushedOut, evicted > 0 ? evicted : std::nullopt, evictions, gpu->name);
    }
    if (known || tally != nullptr) {
        return {};
    }
    return job.gpuJobs.empty() ? job.whyNoGpu() : slice.whyMissing("gpu.memory.total", "how full the GPU's memory is");
}

Verdict describePressure(const std::string& /*key*/, const Tally& tally)
{
    const std::vector<std::string> gpus = ownersOf(tally.usual(underPressure));
    Finding finding;
    double fullest = 0;
    double spilled = 0;
    bool level = true;
    for (const std::string& gpu : gpus) {
        for (const Quantity& quantity : {memoryTaken, memoryLeft, pushedOut}) {
            tally.cite(finding, quantity, gpu);
        }
        spilled += tally.mean(pushedOut, gpu).value_or(0);
        if (const Figure* taken = tally.find(memoryTaken, gpu)) {
            fullest = std::max(fullest, taken->mean);
            level = level && taken->maximum - taken->minimum < levelWithin;
        }
    }
    std::vector<Advice> advice{{"Lower the precision, and close other programs on the GPU."},
                               {"Use a smaller batch, model or scene.", Advice::Pull::SmallerBatch}};
    if (spilled >= spilledFrom || fullest < fullFrom) {
        finding.summary = fmt::format("The job's memory on {} spilled: {} of it was pushed out to system memory.",
                                      fewOf(gpus), formatValue(spilled, Unit::Bytes));
        return Verdict::of(std::move(finding), std::move(advice));
    }
    finding.summary = fmt::format("The {} {} was {}{:.0f} % full.{}",
                                  tally.mean(inHostPool) == 1 ? "system memory available to" : "memory of", fewOf(gpus),
                                  gpus.size() > 1 ? "up to " : "", fullest, indirectEvidence(tally));
    if (level) {
        advice.insert(advice.begin(), {"The level did not move, so it may be harmless: some allocators, such as "
                                       "TensorFlow's, reserve nearly everything up front. If not:"});
    }
    return Verdict::of(std::move(finding), std::move(advice));
}

} // namespace

const EpisodeRule gpuMemoryPressure{judgePressure, describePressure};

} // namespace loadline

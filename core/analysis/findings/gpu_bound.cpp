#include "core/analysis/findings/rule.h"

#include <fmt/format.h>

#include <algorithm>

namespace loadline {
namespace {

constexpr double saturatedFrom = 90;
/// Utilization reads 100 % with one multiprocessor at work.
constexpr double sparseBelow = 40;
constexpr double bandwidthHighFrom = 70;
/// In % of one core. A job that feeds a GPU uses more.
constexpr double minFeedingCpu = 1;

/// The condition that a GPU is saturated with work that cannot be put down to the job.
constexpr std::string_view notTheJobs = "others";

constexpr Quantity smActivity{"Active multiprocessors of ", Unit::Percent};
constexpr Quantity gpuBandwidth{"Memory bandwidth of ", Unit::Percent};
constexpr Quantity byTheJob{"Known to be the job's work", Unit::One};

/// Without a figure for the job's share, a busy GPU counts only while nothing speaks against it.
bool mayBeJobsWork(const Job& job, const GpuJob& family, const JobGpu& gpu)
{
    if (gpu.work != JobGpu::Work::Unknown || !family.family) {
        return gpu.work != JobGpu::Work::Others;
    }
    // RDNA3 cards stick at 100 % after the work has ended, with their memory at rest.
    const bool stuck = job.around.mean(job.slice.find("gpu.memory.activity", gpu.subject())) == 0;
    return !stuck && job.around.total(job.cpuSeries).value_or(minFeedingCpu) >= minFeedingCpu;
}

void judgeSaturationOf(const Job& job, const GpuJob& family, const Holds& holds, std::vector<std::string>& keys)
{
    // GPUs that wait for a laggard spin in a kernel, and so only look saturated.
    if (std::ranges::any_of(
            family.gpus, [&](const JobGpu& gpu) { return peersAhead(family, gpu, &JobGpu::busyAround).has_value(); })) {
        return;
    }
    std::vector<const JobGpu*> saturated;
    for (const JobGpu& gpu : family.gpus) {
        if (gpu.busy && std::max(gpu.busy, gpu.busyAround) >= saturatedFrom) {
            saturated.push_back(&gpu);
        }
    }
    // GPUs that take turns, as the stages of a model do, are no limit.
    const auto working = std::ranges::count_if(family.gpus, [&](const JobGpu& gpu) { return takesPart(family, gpu); });
    if (family.family && 2 * std::ssize(saturated) <= working) {
        return;
    }
    const auto isDoubtful = [&](const JobGpu* gpu) { return !mayBeJobsWork(job, family, *gpu); };
    const bool doubtful = std::ranges::all_of(saturated, isDoubtful);
    const std::string key(doubtful ? notTheJobs : family.gpus.front().device->id);
    // Jobs that share a GPU would each say the same.
    if (saturated.empty() || std::ranges::count(keys, key) > 0) {
        return;
    }
    keys.push_back(key);
    if (!doubtful) {
        std::erase_if(saturated, isDoubtful);
    }
    Tally& tally =
        holds(key, std::ranges::any_of(saturated, [](const JobGpu* gpu) { return gpu->busy >= saturatedFrom; }));
    for (const JobGpu* gpu : saturated) {
        gpu->note(tally);
        tally.add(byTheJob, gpu->work == JobGpu::Work::Job ? 1 : 0);
        for (const auto& [quantity, id] : {std::pair(smActivity, MetricId("gpu.sm.activity")),
                                           std::pair(gpuBandwidth, MetricId("gpu.memory.bandwidth"))}) {
            const RecentSeries* series = job.slice.find(id, gpu->subject());
            tally.add(quantity, job.slice.mean(series), {series}, gpu->name);
        }
    }
}

std::string judgeSaturation(const Job& job, const Holds& holds)
{
    std::vector<std::string> keys;
    for (const GpuJob& family : job.gpuJobs) {
        judgeSaturationOf(job, family, holds, keys);
    }
    return job.whyNoUtilization();
}

std::vector<Advice> adviceOnSaturation(std::optional<double> activity, std::optional<double> bandwidth, bool proved)
{
    if (bandwidth >= bandwidthHighFrom) {
        return {{"Its memory bandwidth is the limit: move fewer bytes, with lower precision or fused kernels."}};
    }
    if (activity && *activity < sparseBelow) {
        return {{"Most of its multiprocessors are idle, so the kernels are small or wait for other GPUs: profile them "
                 "and the communication."},
                {"Try larger batches.", Advice::Pull::LargerBatch}};
    }
    if (!proved) {
        return {{"If the work is the job's, profile the kernels, lower the precision or add GPUs."}};
    }
    return {{"A faster CPU or loader will not help.", Advice::Pull::RulesOut},
            {"Profile the kernels, lower the precision or add GPUs."}};
}

Verdict describeSaturation(const std::string& key, const Tally& tally)
{
    const std::vector<const Figure*> gpus = tally.usual(gpuUtilization);
    const std::string names = fewOf(ownersOf(gpus));
    if (key == notTheJobs) {
        return Verdict::cannotCheck(fmt::format("{} read busy, but nothing shows that the work was the job's", names));
    }
    const std::string& first = gpus.front()->owner;
    const bool proved = tally.mean(byTheJob) >= 0.5;
    Finding finding;
    std::ranges::transform(gpus, std::back_inserter(finding.evidence), &Figure::evidence);
    tally.cite(finding, smActivity, first);
    tally.cite(finding, gpuBandwidth, first);
    finding.summary = proved ? fmt::format("The job kept {} saturated, busy {:.0f} % of the time.", names, meanOf(gpus))
                             : fmt::format("Work kept {} saturated, busy {:.0f} % of the time. This goes by the whole "
                                           "GPU's figures, which do not say whose work it was.",
                                           names, meanOf(gpus));
    return Verdict::of(std::move(finding),
                       adviceOnSaturation(tally.mean(smActivity, first), tally.mean(gpuBandwidth, first), proved));
}

} // namespace

const EpisodeRule gpuBound{judgeSaturation, describeSaturation};

} // namespace loadline

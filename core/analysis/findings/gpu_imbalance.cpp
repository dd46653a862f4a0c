#include "core/analysis/findings/gpu_lag.h"
#include "core/analysis/findings/rule.h"

#include <fmt/format.h>

namespace loadline {
namespace {

constexpr double idleBelow = 1;
/// A rank that hangs keeps its memory, whereas a stray context on a spare GPU has a small part of a rank's.
constexpr double minShareOfMemory = 0.25;
// Two GPUs that are known to work for one job can be judged too, by a wider margin.
constexpr double pairBusyFrom = 70;
constexpr double pairBehindBelow = 0.6;

constexpr Quantity otherOfPair{"Utilization of the other", Unit::Percent};
constexpr Quantity medianOfPeers{"Median utilization", Unit::Percent};

/// An imported file may give no model, and then names each device by its id.
std::string_view modelOf(const JobGpu& gpu)
{
    return gpu.device->name == gpu.device->id ? std::string_view() : gpu.device->name;
}

/// `gpu` included; empty if it takes no part in the work.
std::vector<const JobGpu*> peersOf(const GpuJob& job, const JobGpu& gpu)
{
    std::vector<const JobGpu*> peers;
    for (const JobGpu& other : job.gpus) {
        if (modelOf(other) == modelOf(gpu) && takesPart(job, other)) {
            peers.push_back(&other);
        }
    }
    return std::ranges::count(peers, &gpu) > 0 ? peers : std::vector<const JobGpu*>();
}

std::string judgeImbalance(const Job& job, const Holds& holds)
{
    for (const GpuJob& family : job.gpuJobs) {
        for (const JobGpu& gpu : family.gpus) {
            const auto around = peersAhead(family, gpu, &JobGpu::busyAround);
            if (!around) {
                continue;
            }
            const auto now = peersAhead(family, gpu, &JobGpu::busy);
            RecentList others;
            for (const JobGpu* peer : peersOf(family, gpu)) {
                others.push_back(peer->utilization);
            }
            std::erase(others, gpu.utilization);
            Tally& tally = holds(gpu.device->id, now.has_value());
            gpu.note(tally);
            tally.add(others.size() == 1 ? otherOfPair : medianOfPeers, now ? now : around, others);
        }
    }
    return job.whyNoUtilization();
}

Verdict describeImbalance(const std::string& /*key*/, const Tally& tally)
{
    const Figure& laggard = *tally.usual(gpuUtilization).front();
    const bool pair = tally.mostly(otherOfPair) || tally.find(medianOfPeers) == nullptr;
    const Figure& rest = *tally.find(pair ? otherOfPair : medianOfPeers);
    Finding finding{.evidence = {laggard.evidence(), rest.evidence()}};
    finding.summary =
        fmt::format("The job's {} lagged: it was busy {:.0f} % of the time, against {:.0f} % for {}.{}", laggard.owner,
                    laggard.mean, rest.mean, pair ? "the other" : "the rest", indirectEvidence(tally));
    return Verdict::of(std::move(finding),
                       {{"Look at the process that feeds this GPU: its share of the work, its input and its CPUs. GPUs "
                         "that wait for it in a collective operation count as busy."}});
}

} // namespace

bool takesPart(const GpuJob& job, const JobGpu& gpu)
{
    const double most = std::ranges::max_element(job.gpus, {}, &JobGpu::memory)->memory;
    const bool holdsMemory = most > 0 && gpu.memory >= minShareOfMemory * most;
    // With no process to go by, a GPU that has never worked may be anybody's.
    const bool isTheJobs = (job.family && !gpu.wholeOnly) || (gpu.busy && gpu.utilization->peak >= idleBelow);
    return gpu.busy && gpu.work != JobGpu::Work::Others && (gpu.busyAround >= idleBelow || (holdsMemory && isTheJobs));
}

std::optional<double> peersAhead(const GpuJob& job, const JobGpu& gpu, std::optional<double> JobGpu::* busy)
{
    const auto busiest = std::ranges::max_element(job.gpus, {}, busy);
    if (!(gpu.*busy) || !isFarBehind(*(gpu.*busy), *((*busiest).*busy))) {
        return std::nullopt;
    }
    std::vector<double> peers;
    for (const JobGpu* peer : peersOf(job, gpu)) {
        peers.push_back((peer->*busy).value_or(0));
    }
    if (peers.size() != 2 || !job.family) {
        return medianAhead(*(gpu.*busy), peers);
    }
    const double other = std::ranges::max(peers);
    return other >= pairBusyFrom && gpu.*busy < other * pairBehindBelow ? std::optional(other) : std::nullopt;
}

const EpisodeRule gpuImbalance{judgeImbalance, describeImbalance};

} // namespace loadline

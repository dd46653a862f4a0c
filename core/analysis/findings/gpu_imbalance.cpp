#include "core/analysis/findings/gpu_jobs.h"
#include "core/analysis/findings/gpu_lag.h"
#include "core/analysis/findings/rule.h"

#include <fmt/format.h>

namespace loadline {
namespace {

constexpr double idleBelow = 1;
/// A rank that hangs keeps its memory, whereas a stray context on a spare GPU has a small part of a rank's.
constexpr double leastShareOfMemory = 0.25;
// Two GPUs that are known to work for one job can be judged too, by a wider margin.
constexpr double pairBusyFrom = 70;
constexpr double pairBehindBelow = 0.6;

bool takesPart(const GpuJob& job, const JobGpu& gpu)
{
    const double most = std::ranges::max_element(job.gpus, {}, &JobGpu::memory)->memory;
    return meanOver(gpu.busy, {0, gpu.busy.size(), {}}) >= idleBelow ||
           (!job.processes.empty() && gpu.memory >= leastShareOfMemory * most);
}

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

std::optional<double> ahead(const GpuJob& job, double busy, const std::vector<double>& peers)
{
    if (peers.size() != 2 || job.processes.empty()) {
        return medianAhead(busy, peers);
    }
    const double other = std::ranges::max(peers);
    return other >= pairBusyFrom && busy < other * pairBehindBelow ? std::optional(other) : std::nullopt;
}

std::optional<Finding> lagOf(const Scope& scope, const GpuJob& job, const JobGpu& gpu)
{
    const Profile lead = peersAhead(job, gpu);
    const auto stretch = scope.stretchWhere([&](std::size_t window) { return lead[window].has_value(); });
    if (!stretch) {
        return std::nullopt;
    }
    std::vector<double> means;
    std::vector<SeriesId> others;
    for (const JobGpu* peer : peersOf(job, gpu)) {
        if (const auto mean = meanOver(peer->busy, *stretch)) {
            means.push_back(*mean);
            others.push_back(peer->utilization->id);
        }
    }
    std::erase(others, gpu.utilization->id);
    const double busy = meanOver(gpu.busy, *stretch).value_or(0);
    const auto rest = ahead(job, busy, means);
    if (!rest) {
        return std::nullopt;
    }
    Finding finding{.range = stretch->range};
    finding.summary = fmt::format("The job's {} lagged: it was busy {:.0f} % of the time, against {:.0f} % for {}.",
                                  gpu.name, busy, *rest, others.size() == 1 ? "the other" : "the rest");
    addMean(finding, scope, gpu.utilization, *stretch, "Utilization of " + gpu.name);
    finding.evidence.push_back(
        {others.size() == 1 ? "Utilization of the other" : "Median utilization", *rest, "%", std::move(others)});
    finding.advice = "Look at the process that feeds this GPU: its share of the work, its input and its CPUs. GPUs "
                     "that wait for it in a collective operation count as busy.";
    return finding;
}

} // namespace

Profile peersAhead(const GpuJob& job, const JobGpu& gpu)
{
    std::vector<Profile> peers;
    for (const JobGpu* peer : peersOf(job, gpu)) {
        peers.push_back(evenedOut(peer->busy));
    }
    const Profile own = evenedOut(gpu.busy);
    Profile lead(own.size());
    for (std::size_t window = 0; window < own.size(); ++window) {
        std::vector<double> busy;
        for (const Profile& peer : peers) {
            if (peer[window]) {
                busy.push_back(*peer[window]);
            }
        }
        lead[window] = own[window] ? ahead(job, *own[window], busy) : std::nullopt;
    }
    return lead;
}

Verdict gpuImbalance(const Scope& scope)
{
    Verdict verdict = Verdict::cannotCheck(whyNoUtilization(scope, wholeGpuJob(scope)));
    for (const GpuJob& job : gpuJobs(scope)) {
        for (const JobGpu& gpu : job.gpus) {
            if (auto finding = lagOf(scope, job, gpu)) {
                verdict.found.push_back(std::move(*finding));
            }
        }
    }
    return verdict;
}

} // namespace loadline

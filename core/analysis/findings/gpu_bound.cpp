#include "core/analysis/findings/gpu_jobs.h"
#include "core/analysis/findings/rule.h"

#include <fmt/format.h>

#include <algorithm>

namespace loadline {
namespace {

constexpr double saturatedFrom = 90;
/// Other programs that take this share of a GPU are what fills it.
constexpr double othersFillFrom = 60;
/// Utilization reads 100 % with one multiprocessor at work.
constexpr double sparseBelow = 40;
constexpr double bandwidthHighFrom = 70;

/// It goes by the others' share, since a job's own can read 0 while it computes, as under ROCm.
Profile shareOfOthers(const Scope& scope, const GpuJob& job, const JobGpu& gpu)
{
    SeriesList others;
    for (const auto& [id, series] : scope.directory().series()) {
        if (!job.processes.empty() && series.metric->id == "process.gpu.utilization" &&
            series.subject.device == gpu.device->id && !job.processes.contains(series.subject.process)) {
            others.push_back(&series);
        }
    }
    return scope.total(others);
}

std::string adviceFor(std::optional<double> activity, std::optional<double> bandwidth)
{
    if (bandwidth >= bandwidthHighFrom) {
        return "Its memory bandwidth is the limit: move fewer bytes, with lower precision or fused kernels.";
    }
    if (activity && *activity < sparseBelow) {
        return "Most of its multiprocessors are idle, so the kernels are small or wait for other GPUs: try larger "
               "batches, and profile the communication.";
    }
    return "A faster CPU or loader will not help. Profile the kernels, lower the precision or add GPUs.";
}

std::optional<Finding> saturationOf(const Scope& scope, const GpuJob& job)
{
    std::vector<Profile> others;
    std::vector<bool> someLag(scope.windows());
    for (const JobGpu& gpu : job.gpus) {
        others.push_back(shareOfOthers(scope, job, gpu));
        const Profile lead = peersAhead(job, gpu);
        for (std::size_t window = 0; window < lead.size(); ++window) {
            someLag[window] = someLag[window] || lead[window];
        }
    }
    // GPUs that wait for a laggard spin in a kernel, and so only look saturated.
    const auto affected = affectedGpus(scope, job, [&](std::size_t gpu, std::size_t window) {
        return job.gpus[gpu].busy[window] >= saturatedFrom && others[gpu][window] < othersFillFrom && !someLag[window];
    });
    if (!affected) {
        return std::nullopt;
    }
    const Stretch& stretch = affected->stretch;
    Finding finding{.range = stretch.range};
    double sum = 0;
    for (const std::size_t index : affected->gpus) {
        const JobGpu& gpu = job.gpus[index];
        sum += addMean(finding, scope, gpu.utilization, stretch, "Utilization of " + gpu.name).value_or(0);
    }
    const double busy = sum / static_cast<double>(affected->gpus.size());
    if (busy < saturatedFrom) {
        return std::nullopt;
    }
    const JobGpu& first = job.gpus[affected->gpus.front()];
    const auto detail = [&](std::string_view id, const std::string& label) {
        return addMean(finding, scope, scope.find(id, first.subject()), stretch, label + first.name);
    };
    const auto activity = detail("gpu.sm.activity", "Active multiprocessors of ");
    const auto bandwidth = detail("gpu.memory.bandwidth", "Memory bandwidth of ");
    finding.summary = fmt::format("The job kept {} saturated, busy {:.0f} % of the time.", affected->names, busy);
    finding.advice = adviceFor(activity, bandwidth);
    return finding;
}

} // namespace

Verdict gpuBound(const Scope& scope)
{
    Verdict verdict = Verdict::cannotCheck(whyNoUtilization(scope, wholeGpuJob(scope)));
    for (const GpuJob& job : gpuJobs(scope)) {
        auto finding = saturationOf(scope, job);
        // Jobs that share a GPU would each say the same.
        if (finding && std::ranges::count(verdict.found, finding->summary, &Finding::summary) == 0) {
            verdict.found.push_back(std::move(*finding));
        }
    }
    return verdict;
}

} // namespace loadline

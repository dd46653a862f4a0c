#include "core/analysis/findings/job_load.h"
#include "core/analysis/findings/rule.h"

#include <fmt/format.h>

#include <algorithm>

namespace loadline {
namespace {

constexpr double leastWait = 30;           ///< % of one core, summed over the threads.
constexpr double leastShareWaiting = 0.3;  ///< Of the time in which the threads could have run.
constexpr double fullUse = 0.8;            ///< Of the cores that the job may use.
constexpr double overbooked = 2;           ///< Runnable threads for each of those cores.
constexpr double leastWaitInMask = 80;     ///< % of one core for each CPU of the mask.
constexpr double leastShareOfOthers = 0.5; ///< Of the job's wait, or of a core if that is less.
constexpr double leastShareShown = 0.2;    ///< Of the longest wait, for a thread to be evidence.
constexpr std::size_t threadsShown = 8;

struct Cause {
    std::string clause;
    std::string advice;
};

/// The narrow mask, if any, whose own threads crowd it. The job's limit will not tell: it is the union of all masks,
/// and a launcher's is wide.
std::optional<Evidence> crowdedMask(const Scope& scope, int cpus, const Stretch& stretch,
                                    const std::vector<Share>& waiters)
{
    std::map<TaskId, double> waitOfProcess;
    for (const Share& waiter : waiters) {
        waitOfProcess[waiter.series->subject.process] += waiter.mean;
    }
    std::map<std::string, double> waitInMask;
    for (const SeriesInfo* mask : scope.series("process.cpu.affinity")) {
        const auto point = scope.snapshot().at(mask->id, stretch.range.from + stretch.range.length() / 2);
        const auto count = point ? point->reading.value() : std::nullopt;
        if (!count || *count >= cpus) {
            continue;
        }
        double& wait = waitInMask[mask->subject.part];
        wait += waitOfProcess[mask->subject.process];
        if (wait >= leastWaitInMask * *count) {
            return Evidence{"CPUs in the mask " + mask->subject.part, *count, "1", {mask->id}};
        }
    }
    return std::nullopt;
}

/// Adds the figure that shows the cause to `evidence`.
Cause causeOf(const Scope& scope, const JobLoad& job, const Stretch& stretch, double wait,
              const std::vector<Share>& waiters, std::vector<Evidence>& evidence)
{
    const int cpus = job.cpus;
    const double cpu = *meanOver(job.cpu, stretch);
    const double limit = *meanOver(job.limit, stretch);
    if (const auto mask = crowdedMask(scope, cpus, stretch, waiters)) {
        evidence.push_back(*mask);
        return {fmt::format("an affinity mask allows {:.0f} of the {} CPUs", mask->value, cpus),
                "Widen the mask (taskset, the MPI launcher's binding, Slurm's --cpus-per-task), or run fewer threads."};
    }
    if (cpu >= fullUse * limit || cpu + wait >= overbooked * limit) {
        evidence.push_back({"CPU that the job may use", limit, "%", idsOf(scope.series("watched.cpu.limit"))});
        return {fmt::format("{:.1f} of them were runnable on {:.3g} CPUs", (cpu + wait) / 100, limit / 100),
                "Run fewer threads or workers. Each worker may start a pool of its own: see OMP_NUM_THREADS."};
    }
    const auto idle = meanOver(job.idle, stretch);
    if (!idle) {
        return {"without the machine's load, the cause is unknown",
                "Record again with the source `host`, to see whether other programs take the cores."};
    }
    const double others = 100.0 * cpus - *idle - cpu;
    if (others >= leastShareOfOthers * std::min(wait, 100.0)) {
        evidence.push_back({"CPU of other programs", others, "%", idsOf(scope.series("cpu.utilization", ""))});
        return {fmt::format("other programs used {:.1f} of the {} CPUs", others / 100, cpus),
                "Stop the other programs or lower their priority, or give the job cores of its own."};
    }
    return {"the job used only part of the CPUs that it may use",
            "Check whether several threads are pinned to the same core (OMP_PLACES, the MPI launcher's binding)."};
}

} // namespace

Verdict cpuContention(const Scope& scope)
{
    const JobLoad job(scope);
    if (!job.missing.empty()) {
        return Verdict::cannotCheck(job.missing);
    }
    const Profile wait = scope.total(scope.series("thread.wait"));
    if (!hasValues(wait)) {
        return Verdict::cannotCheck(scope.whyMissing("thread.wait", "the threads' wait for a core"));
    }
    const auto stretch = scope.stretchWhere([&](std::size_t at) {
        return wait[at] >= leastWait && job.cpu[at] && *wait[at] >= leastShareWaiting * (*wait[at] + *job.cpu[at]) &&
               !job.underQuota(at) && !job.gpuFed(at);
    });
    if (!stretch) {
        return {};
    }
    // The kernel counts time under a used-up quota as waiting too.
    if (!meanOver(job.limit, *stretch) || (!scope.series("cgroup.cpu.quota").empty() && !hasValues(job.throttled))) {
        return Verdict::cannotCheck("threads waited for a core, but it is not known whether a quota held them");
    }

    const double waited = *meanOver(wait, *stretch);
    const double cpu = *meanOver(job.cpu, *stretch);
    const auto shares = largestShares(scope, scope.series("thread.wait"), *stretch, 1);
    SeriesList waiters;
    for (const Share& share : shares) {
        if (waiters.size() < threadsShown && share.mean >= leastShareShown * shares.front().mean) {
            waiters.push_back(share.series);
        }
    }
    Finding finding;
    finding.range = stretch->range;
    finding.evidence = {{"Wait for a core, summed over the threads", waited, "%", idsOf(waiters)},
                        {"CPU of the job", cpu, "%", idsOf(job.cpuSeries)}};
    const Cause cause = causeOf(scope, job, *stretch, waited, shares, finding.evidence);
    finding.summary = fmt::format("The job's threads waited for a core {:.0f} % of the time they could have run: {}.",
                                  100 * waited / (waited + cpu), cause.clause);
    finding.advice = cause.advice;
    return Verdict::of(std::move(finding));
}

} // namespace loadline

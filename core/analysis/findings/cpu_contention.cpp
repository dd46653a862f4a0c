#include "core/analysis/findings/rule.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace loadline {
namespace {

constexpr double minWait = 30;           ///< % of one core, summed over the threads.
constexpr double minShareWaiting = 0.3;  ///< Of the time in which the threads could have run.
constexpr double fullUse = 0.8;          ///< Of the cores that the job may use.
constexpr double overbooked = 2;         ///< Runnable threads for each of those cores.
constexpr double minWaitInMask = 80;     ///< % of one core for each CPU of the mask.
constexpr double minShareOfOthers = 0.5; ///< Of the job's wait, or of a core if that is less.
constexpr double minShareShown = 0.2;    ///< Of the longest wait, for a thread to be evidence.

constexpr Quantity jobWait{"Wait for a core, summed over the threads", Unit::Percent};
constexpr Quantity jobLimit{"CPU that the job may use", Unit::Percent};
constexpr Quantity othersCpu{"CPU of other programs", Unit::Percent};
constexpr Quantity cpusInMask{"CPUs in the mask ", Unit::One};
constexpr Quantity cpusOfMachine{"CPUs of the machine", Unit::One};
constexpr Quantity threadsWaiting{"Threads that wait", Unit::One};

/// The narrow mask, if any, whose own threads crowd it. The job's limit will not tell: it is the union of all masks,
/// and a launcher's is wide.
const RecentSeries* crowdedMask(const Job& job)
{
    std::map<TaskId, double> waitOfProcess;
    for (const RecentSeries* series : job.waitSeries) {
        waitOfProcess[series->subject().process] += job.slice.share(series).value_or(0);
    }
    std::map<std::string, double> waitInMask;
    for (const RecentSeries* mask : job.slice.series("process.cpu.affinity")) {
        const auto count = job.slice.mean(mask);
        if (!count || *count >= job.cpus) {
            continue;
        }
        double& wait = waitInMask[mask->subject().part];
        wait += waitOfProcess[mask->subject().process];
        if (wait >= minWaitInMask * *count) {
            return mask;
        }
    }
    return nullptr;
}

RecentList mainWaiters(const Job& job)
{
    const auto waitOf = [&](const RecentSeries* series) { return job.slice.share(series).value_or(0); };
    RecentList waiters = job.waitSeries;
    const double longest = waitOf(std::ranges::max(waiters, {}, waitOf));
    std::erase_if(waiters, [&](const RecentSeries* series) { return waitOf(series) < minShareShown * longest; });
    return waiters;
}

std::string judgeContention(const Job& job, const Holds& holds)
{
    const Slice& slice = job.slice;
    if (!job.cpu) {
        return job.whyNoCpu();
    }
    if (!job.wait) {
        return slice.whyMissing("thread.wait", "the threads' wait for a core");
    }
    const auto isLong = [&](double wait) { return wait >= minWait && wait >= minShareWaiting * (wait + *job.cpu); };
    if (!isLong(*job.wait) || job.underQuota() || job.gpuFed() || !isLong(job.waitInQueue())) {
        return {};
    }
    Tally& tally = holds({}, true);
    const RecentList waiters = mainWaiters(job);
    tally.add(jobWait, job.wait, waiters);
    tally.add(threadsWaiting, static_cast<double>(waiters.size()));
    tally.add(jobCpu, job.cpu, job.cpuSeries);
    tally.add(cpusOfMachine, job.cpus);
    // The kernel counts time under a used-up quota as waiting too.
    if (job.throttled || slice.series("cgroup.cpu.quota").empty()) {
        tally.add(jobLimit, job.limit, {slice.find("watched.cpu.limit")});
    }
    if (job.idle) {
        tally.add(othersCpu, 100.0 * job.cpus - *job.idle - *job.cpu, {slice.find("cpu.utilization")});
    }
    if (const RecentSeries* mask = crowdedMask(job)) {
        tally.add(cpusInMask, slice.mean(mask), {mask}, mask->subject().part);
    }
    return {};
}

struct Cause {
    std::string clause;
    std::vector<Advice> advice;
};

/// Adds the figure that shows the cause to the finding's evidence.
Cause causeOf(const Tally& tally, double cpu, double wait, Finding& finding)
{
    const double cpus = tally.find(cpusOfMachine)->maximum;
    const double limit = tally.find(jobLimit)->mean;
    if (tally.mostly(cpusInMask)) {
        const Figure& mask = *std::ranges::max(tally.usual(cpusInMask), {}, &Figure::seconds);
        finding.evidence.push_back(mask.evidence());
        return {fmt::format("an affinity mask allows {:.0f} of the {:.0f} CPUs", mask.mean, cpus),
                {{"Widen the mask (taskset, the MPI launcher's binding, Slurm's --cpus-per-task)."},
                 {"Or run fewer threads.", Advice::Pull::FewerThreads}}};
    }
    if (cpu >= fullUse * limit || cpu + wait >= overbooked * limit) {
        tally.cite(finding, jobLimit);
        return {fmt::format("{:.1f} of them were runnable on {:.3g} CPUs", (cpu + wait) / 100, limit / 100),
                {{"Run fewer threads or workers.", Advice::Pull::FewerThreads},
                 {"Each worker may start a pool of its own: see OMP_NUM_THREADS."}}};
    }
    const auto others = tally.mean(othersCpu);
    if (!others) {
        return {"without the machine's load, the cause is unknown",
                {{"Record again with the source `host`, to see whether other programs take the cores."}}};
    }
    if (*others >= minShareOfOthers * std::min(wait, 100.0)) {
        tally.cite(finding, othersCpu);
        return {fmt::format("other programs used {:.1f} of the {:.0f} CPUs", *others / 100, cpus),
                {{"Stop the other programs or lower their priority, or give the job cores of its own."}}};
    }
    constexpr std::string_view pinned = "pinned to the same core (OMP_PLACES, the MPI launcher's binding)";
    // A pool that is larger than its cores queues whenever it wakes as one, however idle they are on average.
    if (const double threads = std::round(tally.find(threadsWaiting)->mean); threads > std::ceil(limit / 100)) {
        return {
            fmt::format("{:.0f} of them shared {:.3g} CPUs, which were idle part of the time", threads, limit / 100),
            {{"If they work in bursts, all at once, fewer threads will do as well.", Advice::Pull::FewerThreads},
             {fmt::format("They also queue like this if several are {}.", pinned)}}};
    }
    return {"the job used only part of the CPUs that it may use",
            {{fmt::format("Check whether several threads are {}.", pinned)}}};
}

Verdict describeContention(const std::string& /*key*/, const Tally& tally)
{
    if (!tally.mostly(jobLimit)) {
        return Verdict::cannotCheck("threads waited for a core, but it is not known whether a quota held them");
    }
    const Figure& wait = *tally.find(jobWait);
    const Figure& cpu = *tally.find(jobCpu);
    Finding finding{.evidence = {wait.evidence(), cpu.evidence()}};
    Cause cause = causeOf(tally, cpu.mean, wait.mean, finding);
    finding.summary = fmt::format("The job's threads waited for a core {:.0f} % of the time they could have run: {}.",
                                  100 * wait.mean / (wait.mean + cpu.mean), cause.clause);
    return Verdict::of(std::move(finding), std::move(cause.advice));
}

} // namespace

const EpisodeRule cpuContention{judgeContention, describeContention};

} // namespace loadline

#include "core/analysis/findings/job_load.h"
#include "core/analysis/findings/rule.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace loadline {
namespace {

// In % of one core.
constexpr double leastDemand = 90; ///< The job's CPU and its wait for a core together.
constexpr double mostCpu = 115;
constexpr double mostWait = 25;
constexpr double leastFree = 50; ///< Both idle on the machine and within the job's limit.
constexpr double hotThread = 80;
constexpr double workingThread = 1;
/// CUDA, NCCL and MPI spin while they wait for a GPU, so one hot thread beside a GPU this busy (%) means nothing.
constexpr double busyGpu = 50;

// Threads that are paced by timers can add up to one core by chance. Those that take turns show one of two signs.
/// They are woken often: a thread that waits for Python's interpreter lock asks for it every 5 ms.
constexpr double leastWakesPerSleepingSecond = 160;
/// Or their shares swing against each other: by this many points in all, and this many times as much as their sum.
constexpr double leastSwing = 15;
constexpr double leastSwingRatio = 4;

double swingOf(const Profile& profile, const Stretch& stretch)
{
    const double mean = meanOver(profile, stretch).value_or(0);
    Profile deviations = profile;
    for (std::optional<double>& value : deviations) {
        value = std::abs(value.value_or(mean) - mean);
    }
    return *meanOver(deviations, stretch);
}

bool takeTurns(const Scope& scope, const JobLoad& job, const std::vector<Share>& threads, const Stretch& stretch)
{
    double swing = 0;
    double cpu = 0;
    std::vector<TaskId> working;
    for (const Share& thread : threads) {
        swing += swingOf(thread.profile, stretch);
        cpu += thread.mean;
        working.push_back(thread.series->subject.thread);
    }
    if (threads.size() < 2 || cpu < hotThread) {
        return false;
    }
    SeriesList switches = scope.series("thread.switches.voluntary");
    std::erase_if(switches, [&](const SeriesInfo* info) { return !std::ranges::count(working, info->subject.thread); });
    const double sleepers = static_cast<double>(threads.size()) - cpu / 100;
    return meanOver(scope.total(switches), stretch) >= leastWakesPerSleepingSecond * sleepers ||
           swing >= std::max(leastSwing, leastSwingRatio * swingOf(job.cpu, stretch));
}

std::string whyUnchecked(const Scope& scope, const JobLoad& job, const Profile& wait)
{
    if (!job.missing.empty()) {
        return job.missing;
    }
    if (!hasValues(wait)) {
        return scope.whyMissing("thread.wait", "the threads' wait for a core");
    }
    if (!hasValues(job.idle)) {
        return scope.whyMissing("cpu.utilization", "the machine's idle CPU");
    }
    if (!hasValues(job.limit)) {
        return scope.whyMissing("watched.cpu.limit", "the CPU limit");
    }
    if (job.usesGpu && !hasValues(job.gpu)) {
        return scope.whyMissing("gpu.utilization", "the load of the job's GPU");
    }
    return {};
}

} // namespace

Verdict singleThreadBound(const Scope& scope)
{
    const JobLoad job(scope);
    const Profile wait = scope.total(scope.series("thread.wait"));
    if (std::string reason = whyUnchecked(scope, job, wait); !reason.empty()) {
        return Verdict::cannotCheck(std::move(reason));
    }
    const auto stretch = scope.stretchWhere([&](std::size_t at) {
        const auto& cpu = job.cpu[at];
        const bool oneCore = cpu && wait[at] && *cpu + *wait[at] >= leastDemand && *cpu <= mostCpu;
        return oneCore && *wait[at] <= mostWait && job.idle[at] >= leastFree && job.limit[at] >= 100 + leastFree &&
               !job.underQuota(at) && job.gpu[at].value_or(0) < busyGpu;
    });
    if (!stretch) {
        return {};
    }
    const auto threads = largestShares(scope, scope.series("thread.cpu"), *stretch, workingThread);
    const bool hot = !threads.empty() && threads.front().mean >= hotThread;
    if (!hot && !takeTurns(scope, job, threads, *stretch)) {
        return {};
    }

    const Share& busiest = threads.front();
    const std::string name = scope.nameOf(busiest.series->subject);
    const double cpu = *meanOver(job.cpu, *stretch);
    const double idle = *meanOver(job.idle, *stretch);
    const std::string free = fmt::format("{:.1f} of {} CPUs were idle", idle / 100, job.cpus);
    Finding finding;
    finding.range = stretch->range;
    finding.evidence = {{"CPU of " + name, busiest.mean, "%", {busiest.series->id}},
                        {"CPU of the job", cpu, "%", idsOf(job.cpuSeries)},
                        {"Idle CPU of the machine", idle, "%", idsOf(scope.series("cpu.utilization", ""))}};
    if (hot) {
        finding.summary = fmt::format("One thread, {}, ran at {:.0f} % of a core while {}.", name, busiest.mean, free);
        finding.advice = "Profile that thread (perf, py-spy), and split its work among threads or processes.";
        return Verdict::of(std::move(finding));
    }
    const bool oneProcess = std::ranges::all_of(threads, [&](const Share& thread) {
        return thread.series->subject.process == busiest.series->subject.process;
    });
    finding.summary = fmt::format("{} threads took turns, and together ran at {:.0f} % of one core while {}.",
                                  threads.size(), cpu, free);
    finding.advice = oneProcess
                         ? "Look for a lock that they share. In Python it is the interpreter lock: use processes, "
                           "or a free-threaded build."
                         : "The job's processes run one at a time: run independent steps side by side (make -j, "
                           "xargs -P).";
    return Verdict::of(std::move(finding));
}

} // namespace loadline

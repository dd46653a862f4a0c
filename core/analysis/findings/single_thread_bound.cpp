#include "core/analysis/findings/rule.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace loadline {
namespace {

// In % of one core.
constexpr double minDemand = 90; ///< The job's CPU and its wait for a core together.
constexpr double maxOneCoreCpu = 115;
constexpr double maxOneCoreWait = 25;
constexpr double minFree = 50; ///< Both idle on the machine and within the job's limit.
constexpr double hotThread = 80;
/// Of threads that take turns. The last moments of a process that exits count for the job, but for no thread.
constexpr double minSeenCpu = 50;
constexpr double workingThread = 1;
/// Of all threads' CPU.
constexpr double bulkOfTheWork = 0.9;
/// CUDA, NCCL and MPI spin while they wait for a GPU, so one hot thread beside a GPU this busy (%) means nothing.
constexpr double busyGpu = 50;

// Independent threads can add up to one core by chance, so turns must show.
/// Long turns make the threads' shares swing against each other: by this many points in all, and this many times as
/// much as their sum.
constexpr double minSwing = 15;
constexpr double minSwingRatio = 4;
/// The shares of short-lived threads always swing. So the busiest must also have reached this on some tick, and the
/// job's CPU must not stray further than this from tick to tick, as it does when threads overlap and then pause.
constexpr double minPeakOfLongTurn = 50;
constexpr double maxDeviation = 30;
/// Short turns show as wake-ups: a thread that waits for Python's interpreter lock asks for it every 5 ms.
constexpr double minWakesPerSleepingSecond = 160;
/// Fast timers wake as often, but keep their shares. In a pool larger than this, a lock makes them swing a little.
constexpr std::size_t maxEvenPool = 12;
constexpr double minSwingOfPool = 5;

enum class Turns : std::uint8_t { None, Short, Long };

constexpr Quantity machineIdle{"Idle CPU of the machine", Unit::Percent};
constexpr Quantity machineCpus{"CPUs", Unit::One};
constexpr Quantity staysHot{"One thread stayed hot", Unit::One};
constexpr Quantity threadsAtWork{"Threads at work", Unit::One};
constexpr Quantity shortTurns{"Only wake-ups show the turns", Unit::One};
constexpr Quantity inOneProcess{"In one process", Unit::One};

/// The CPU series of the threads that work around the slice. In a large pool none may reach `workingThread`.
RecentList workingThreads(const Job& job)
{
    RecentList all = job.around.series("thread.cpu");
    std::erase_if(all, [&](const RecentSeries* thread) { return job.around.share(thread) <= 0; });
    RecentList busy = all;
    std::erase_if(busy, [&](const RecentSeries* thread) { return job.around.share(thread) < workingThread; });
    return job.around.total(busy) >= bulkOfTheWork * job.around.total(all).value_or(0) ? busy : all;
}

bool isMostlyIn(const Job& job, const RecentList& threads, TaskId process)
{
    RecentList own = threads;
    std::erase_if(own, [&](const RecentSeries* thread) { return thread->subject().process != process; });
    return job.around.total(own) >= bulkOfTheWork * job.around.total(threads).value_or(0);
}

Turns turnsOf(const Job& job, const RecentList& threads, const RecentSeries& busiest, bool oneProcess)
{
    const double cpu = job.slice.total(threads).value_or(0);
    if (threads.size() < 2 || job.cpu < hotThread || cpu < minSeenCpu) {
        return Turns::None;
    }
    double swing = 0;
    for (const RecentSeries* thread : threads) {
        swing += std::abs(job.slice.share(thread).value_or(0) - job.around.share(thread).value_or(0));
    }
    const double swingOfSum = std::abs(cpu - job.around.total(threads).value_or(0));
    const auto swingBy = [&](double points) { return swing >= std::max(points, minSwingRatio * swingOfSum); };
    const auto isLevel = [&](const RecentSeries* series) { return job.slice.deviation(*series) <= maxDeviation; };
    if (swingBy(minSwing) && busiest.peak >= minPeakOfLongTurn && std::ranges::all_of(job.cpuSeries, isLevel)) {
        return Turns::Long;
    }
    const double sleepers = static_cast<double>(threads.size()) - cpu / 100;
    const bool wakeOften = job.wakeUpsOf(threads) >= minWakesPerSleepingSecond * sleepers;
    return wakeOften && (threads.size() <= maxEvenPool || (oneProcess && swingBy(minSwingOfPool))) ? Turns::Short
                                                                                                   : Turns::None;
}

std::string whyUnchecked(const Job& job)
{
    if (!job.cpu) {
        return job.whyNoCpu();
    }
    if (!job.wait) {
        return job.slice.whyMissing("thread.wait", "the threads' wait for a core");
    }
    if (!job.idle) {
        return job.slice.whyMissing("cpu.utilization", "the machine's idle CPU");
    }
    if (!job.limit) {
        return job.slice.whyMissing("watched.cpu.limit", "the CPU limit");
    }
    if (!job.gpuJobs.empty() && !job.gpuLoad) {
        return job.slice.whyMissing("gpu.utilization", "the load of the job's GPU");
    }
    return {};
}

std::string judgeSingleThread(const Job& job, const Holds& holds)
{
    if (std::string reason = whyUnchecked(job); !reason.empty()) {
        return reason;
    }
    const bool oneCore = job.cpu.value_or(0) + job.wait.value_or(0) >= minDemand && job.cpu <= maxOneCoreCpu &&
                         (job.wait <= maxOneCoreWait || job.waitInQueue() <= maxOneCoreWait);
    if (!oneCore || job.idle < minFree || job.limit < 100 + minFree || job.underQuota() || job.gpuLoad >= busyGpu) {
        return {};
    }
    const RecentList threads = workingThreads(job);
    if (threads.empty()) {
        return {};
    }
    const RecentSeries* busiest =
        std::ranges::max(threads, {}, [&](const RecentSeries* thread) { return job.slice.share(thread); });
    const bool oneProcess = isMostlyIn(job, threads, busiest->subject().process);
    const Turns turns =
        job.slice.share(busiest) >= hotThread ? Turns::Long : turnsOf(job, threads, *busiest, oneProcess);
    if (turns == Turns::None) {
        return {};
    }
    Tally& tally = holds({}, true);
    tally.add(threadCpu, job.slice.share(busiest), {busiest}, job.nameOf(*busiest));
    tally.add(jobCpu, job.cpu, job.cpuSeries);
    tally.add(machineIdle, job.idle, {job.slice.find("cpu.utilization")});
    tally.add(machineCpus, job.cpus);
    tally.add(staysHot, job.around.share(busiest) >= hotThread ? 1 : 0);
    tally.add(threadsAtWork, static_cast<double>(threads.size()));
    tally.add(shortTurns, turns == Turns::Short ? 1 : 0);
    tally.add(inOneProcess, oneProcess ? 1 : 0);
    return {};
}

Verdict describeSingleThread(const std::string& /*key*/, const Tally& tally)
{
    const Figure& busiest = *std::ranges::max(tally.usual(threadCpu), {}, &Figure::seconds);
    const Figure& cpu = *tally.find(jobCpu);
    const Figure& idle = *tally.find(machineIdle);
    const std::string free =
        fmt::format("{:.1f} of {:.0f} CPUs were idle", idle.mean / 100, tally.find(machineCpus)->maximum);
    Finding finding{.evidence = {busiest.evidence(), cpu.evidence(), idle.evidence()}};
    const bool oneThread = busiest.mean * busiest.seconds >= hotThread * tally.seconds();
    if (oneThread || tally.mean(staysHot) >= 0.5) {
        finding.summary =
            fmt::format("One thread{}, {}{}, ran at {:.0f} % of a core while {}.", oneThread ? "" : " at a time",
                        oneThread ? "" : "most often ", busiest.owner, busiest.mean, free);
        return Verdict::of(std::move(finding),
                           {{"Profile that thread (perf, py-spy)."},
                            {"Split its work among threads or processes.", Advice::Pull::MoreThreads}});
    }
    // Threads that work side by side in short bursts, and add up to one core, wake just as often.
    const bool guessed = tally.mean(shortTurns) >= 0.5;
    const bool oneProcess = tally.mean(inOneProcess) >= 0.5;
    finding.summary = fmt::format(
        "{} {}took turns, and together ran at {:.0f} % of one core while {}.",
        oneProcess ? fmt::format("{:.0f} threads", std::max(tally.find(threadsAtWork)->mean, 2.0)) : "Processes",
        guessed ? "probably " : "", cpu.mean, free);
    if (oneProcess) {
        return Verdict::of(std::move(finding), {{"Look for a lock that they share. In Python it is the interpreter "
                                                 "lock: use processes, or a free-threaded build."}});
    }
    return Verdict::of(std::move(finding),
                       {{"See what each process waits for."},
                        {"Run independent steps side by side (make -j, xargs -P).", Advice::Pull::MoreThreads}});
}

} // namespace

const EpisodeRule singleThreadBound{judgeSingleThread, describeSingleThread};

} // namespace loadline

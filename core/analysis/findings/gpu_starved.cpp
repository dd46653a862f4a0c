// A GPU that its job leaves idle: `gpu-starved` where a thread shows why, and else `gpu-idle`.

#include "core/analysis/findings/rule.h"

#include <fmt/format.h>

#include <algorithm>

namespace loadline {
namespace {

constexpr double idleFrom = 40;
/// With no cause to show, a GPU must do next to nothing.
constexpr double unusedFrom = 90;
/// On a CPU or waiting for one: such a thread never rests, whatever share of a core it gets.
constexpr double cpuSaturatedFrom = 85;
/// A saturated thread that waits this much for a core lacks cores, not helpers.
constexpr double crowdedFrom = 30;
constexpr double onDiskFrom = 40;
constexpr double diskPressureFrom = 5;
constexpr std::size_t maxFeedersKept = 32;
constexpr std::size_t maxFeedersShown = 4;

constexpr Quantity feederWait{"Wait for a core of ", Unit::Percent};
constexpr Quantity feederOnDisk{"Disk waits of ", Unit::Percent};
constexpr Quantity feederWrites{"Writes more than it reads", Unit::One};
constexpr Quantity memoryHeld{"Memory held on ", Unit::Bytes};

/// Threads that could be what the GPU waits for.
struct Feeders {
    RecentList saturated; ///< Their CPU.
    RecentList onDisk;    ///< Their time in disk waits.

    bool empty() const { return saturated.empty() && onDisk.empty(); }
};

/// The idle share of the job's busiest GPU, since a thread beside any busy GPU may only be spinning as it waits.
double idleShare(const GpuJob& family)
{
    double idle = 100;
    for (const JobGpu& gpu : family.gpus) {
        idle = std::min(idle, 100 - gpu.busy.value_or(100));
    }
    return idle;
}

/// Drivers wait uninterruptibly too.
bool doesNoFileIo(const Slice& slice, const Subject& process)
{
    RecentList fileWaits = slice.series("process.disk.wait");
    std::erase_if(fileWaits, [&](const RecentSeries* each) { return each->subject().process != process.process; });
    return slice.total(fileWaits).value_or(0) == 0 && slice.mean(slice.find("process.disk.read", process)) == 0 &&
           slice.mean(slice.find("process.disk.write", process)) == 0 &&
           slice.mean(slice.find("pressure.io")) < diskPressureFrom;
}

Feeders feedersOf(const Job& job, const GpuJob& family)
{
    const Slice& slice = job.slice;
    const auto isOfFamily = [&](const RecentSeries* series) { return job.familyOf(*series->process) == family.family; };
    std::map<TaskId, double> waits;
    for (const RecentSeries* series : job.waitSeries) {
        if (const auto wait = slice.share(series); wait > 0) {
            waits[series->subject().thread] = *wait;
        }
    }
    Feeders feeders{slice.series("thread.cpu"), slice.series("thread.state", "disk")};
    std::erase_if(feeders.saturated, [&](const RecentSeries* series) {
        const auto wait = waits.find(series->subject().thread);
        const double demand = slice.share(series).value_or(0) + (wait != waits.end() ? wait->second : 0);
        return demand < cpuSaturatedFrom || !series->watched() || !isOfFamily(series);
    });
    std::erase_if(feeders.onDisk, [&](const RecentSeries* series) {
        return slice.share(series) < onDiskFrom || !series->watched() || !isOfFamily(series) ||
               doesNoFileIo(job.around, {.process = series->subject().process});
    });
    for (RecentList* list : {&feeders.saturated, &feeders.onDisk}) {
        list->resize(std::min(list->size(), maxFeedersKept));
    }
    return feeders;
}

void judgeStarvationOf(const Job& job, const GpuJob& family, const Holds& holds)
{
    const Feeders feeders = idleShare(family) >= idleFrom ? feedersOf(job, family) : Feeders();
    if (feeders.empty()) {
        return;
    }
    Tally& tally = holds(family.gpus.front().device->id, true);
    for (const JobGpu& gpu : family.gpus) {
        gpu.note(tally);
    }
    for (const RecentSeries* cpu : feeders.saturated) {
        const RecentSeries* wait = job.slice.find("thread.wait", cpu->subject());
        const std::string name = job.nameOf(*cpu);
        tally.add(threadCpu, job.slice.share(cpu), {cpu}, name);
        tally.add(feederWait, job.slice.share(wait), {wait}, name);
    }
    for (const RecentSeries* state : feeders.onDisk) {
        const Subject process{.process = state->subject().process};
        const bool writes = job.around.mean(job.slice.find("process.disk.write", process)) >
                            job.around.mean(job.slice.find("process.disk.read", process));
        tally.add(feederOnDisk, job.slice.share(state), {state}, job.nameOf(*state));
        tally.add(feederWrites, writes ? 1 : 0);
    }
}

std::string judgeStarvation(const Job& job, const Holds& holds)
{
    if (std::string why = job.whyNoUtilization(); !why.empty()) {
        return why;
    }
    if (!job.slice.total(job.slice.series("thread.cpu"))) {
        return job.slice.whyMissing("thread.cpu", "the CPU of threads");
    }
    for (const GpuJob& family : job.gpuJobs) {
        judgeStarvationOf(job, family, holds);
    }
    return {};
}

double totalSeconds(const std::vector<const Figure*>& figures)
{
    double seconds = 0;
    for (const Figure* figure : figures) {
        seconds += figure->seconds;
    }
    return seconds;
}

Verdict describeStarvation(const std::string& /*key*/, const Tally& tally)
{
    const std::vector<const Figure*> gpus = tally.usual(gpuUtilization);
    std::vector<const Figure*> saturated = tally.usual(threadCpu);
    std::vector<const Figure*> onDisk = tally.usual(feederOnDisk);
    // A cause that held far less than the other is chance.
    constexpr double maxRatio = 4;
    if (maxRatio * totalSeconds(saturated) < totalSeconds(onDisk)) {
        saturated.clear();
    } else if (maxRatio * totalSeconds(onDisk) < totalSeconds(saturated)) {
        onDisk.clear();
    }

    Finding finding;
    std::ranges::transform(gpus, std::back_inserter(finding.evidence), &Figure::evidence);
    std::vector<std::string> causes;
    std::vector<Advice> advice;
    if (!saturated.empty()) {
        for (const Figure* thread : std::span(saturated).first(std::min(saturated.size(), maxFeedersShown))) {
            finding.evidence.push_back(thread->evidence());
            tally.cite(finding, feederWait, thread->owner);
        }
        causes.push_back(fewOf(ownersOf(saturated)) + (saturated.size() == 1 ? " was saturated" : " were saturated"));
        advice.push_back({"Do the saturated threads' work ahead of time, or move it to the GPU."});
        const bool crowded = tally.mean(feederWait, saturated.front()->owner) >= crowdedFrom;
        advice.push_back(crowded ? Advice{"They wait for a core, so give the job more."}
                                 : Advice{"Spread it over more workers.", Advice::Pull::MoreThreads});
    }
    if (!onDisk.empty()) {
        for (const Figure* thread : std::span(onDisk).first(std::min(onDisk.size(), maxFeedersShown))) {
            finding.evidence.push_back(thread->evidence());
        }
        causes.push_back(fewOf(ownersOf(onDisk)) + " waited on disk");
        if (tally.mean(feederWrites) > 0.5) {
            advice.push_back({"Write checkpoints and logs less often, in the background or to a faster disk."});
        } else {
            advice.push_back({"Move the data to a faster disk or into memory."});
            advice.push_back({"Read ahead with more workers.", Advice::Pull::MoreThreads});
        }
    }
    finding.summary = fmt::format("The job left {} idle {:.0f} % of the time while {}.{}", fewOf(ownersOf(gpus)),
                                  100 - meanOf(gpus), fewOf(causes), indirectEvidence(tally));
    return Verdict::of(std::move(finding), std::move(advice));
}

std::string judgeIdleness(const Job& job, const Holds& holds)
{
    for (const GpuJob& family : job.gpuJobs) {
        if (!family.family) {
            return "no process was watched";
        }
        if (idleShare(family) >= unusedFrom && feedersOf(job, family).empty()) {
            Tally& tally = holds(family.gpus.front().device->id, true);
            tally.add(jobCpu, job.cpu, job.cpuSeries);
            for (const JobGpu& gpu : family.gpus) {
                gpu.note(tally);
                tally.add(memoryHeld, gpu.memory > 0 ? std::optional(gpu.memory) : std::nullopt, {}, gpu.name);
            }
        }
    }
    return job.whyNoUtilization();
}

Verdict describeIdleness(const std::string& /*key*/, const Tally& tally)
{
    const std::vector<const Figure*> gpus = tally.usual(gpuUtilization);
    Finding finding;
    for (const Figure* gpu : gpus) {
        finding.evidence.push_back(gpu->evidence());
        tally.cite(finding, memoryHeld, gpu->owner);
    }
    tally.cite(finding, jobCpu);
    finding.summary =
        fmt::format("The job left {} idle {:.0f} % of the time, and no thread was seen to be the cause.{}",
                    fewOf(ownersOf(gpus)), 100 - meanOf(gpus), indirectEvidence(tally));
    return Verdict::of(std::move(finding),
                       {{"See in the thread map what the threads did meanwhile. If they slept, look for what they "
                         "waited for: the network, a lock, another rank or input."}});
}

} // namespace

const EpisodeRule gpuStarved{judgeStarvation, describeStarvation};
const EpisodeRule gpuIdle{judgeIdleness, describeIdleness};

} // namespace loadline

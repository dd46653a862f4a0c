#include "core/analysis/findings/growth.h"
#include "core/analysis/findings/rule.h"
#include "core/model/units.h"

#include <fmt/format.h>

#include <algorithm>

namespace loadline {
namespace {

constexpr double minRise = 8 << 20;     ///< Bytes.
constexpr double minShareOfSize = 0.01; ///< The rise, of the memory at the end.
constexpr double mainShare = 0.7;       ///< A process with this much of its tree's growth is named.
/// A step of the job that grew and ended, such as one run of a compiler, has given its memory back.
constexpr std::chrono::seconds longestOutlived{5};

struct Grower {
    const SeriesInfo* series = nullptr;
    Growth growth;
};

Nanoseconds endOf(const MemoryHistory& memory, const SeriesList& list)
{
    Nanoseconds end{};
    for (const SeriesInfo* series : list) {
        end = std::max(end, memory.snapshot().lifetime(series->id).value_or(TimeRange{}).to);
    }
    return std::min(end, memory.range().to);
}

std::optional<Grower> fastest(const MemoryHistory& memory, const SeriesList& list, Nanoseconds end)
{
    std::optional<Grower> best;
    for (const SeriesInfo* series : list) {
        const auto growth = steadyGrowth(memory, *series, minRise);
        if (growth && growth->rise >= minShareOfSize * growth->level && growth->range.to + longestOutlived >= end &&
            (!best || growth->perSecond > best->growth.perSecond)) {
            best = {series, *growth};
        }
    }
    return best;
}

/// The metric's series for the tree that `process` is in, or null.
const SeriesInfo* ofTree(const MemoryHistory& memory, MetricId metricId, TaskId process)
{
    // The count ends a loop of parents, which a damaged capture may hold.
    for (auto left = memory.directory().processes().size(); left > 0 && process; --left) {
        if (const SeriesInfo* series = memory.find(metricId, {.process = process})) {
            return series;
        }
        const ProcessInfo* info = memory.directory().process(process);
        process = info != nullptr ? info->parent : TaskId{};
    }
    return nullptr;
}

/// Ends the sentence with the time until the nearer limit.
void addForecast(const MemoryHistory& memory, const Grower& grower, Finding& finding)
{
    const Growth& growth = grower.growth;
    const TaskId process = grower.series->subject.process;
    const SeriesInfo* bound = memory.find("memory.available");
    auto room = memory.valueAt(bound, growth.range.to);
    std::string_view outcome = "use up the machine's memory";
    const SeriesInfo* limitSeries = ofTree(memory, "tree.memory.limit", process);
    if (const auto limit = memory.valueAt(limitSeries, growth.range.to)) {
        // What the cgroup is charged includes page cache, which gives way.
        const auto tree = memory.valueAt(ofTree(memory, "tree.memory.pss.anonymous", process), growth.range.to);
        const double left = *limit - std::max(tree.value_or(0), growth.level);
        if (!room || left < *room) {
            room = left;
            bound = limitSeries;
            outcome = "reach its cgroup's limit";
        }
    }
    if (const auto time = room ? growth.timeToFill(*room) : std::nullopt) {
        const Nanoseconds rounded = *time > std::chrono::minutes{10} ? std::chrono::round<std::chrono::minutes>(*time)
                                                                     : std::chrono::round<std::chrono::seconds>(*time);
        finding.summary += fmt::format(", and at that rate would {} in {}", outcome, formatDuration(rounded));
        finding.evidence.push_back({"Time until the limit", toSeconds(*time), Unit::Seconds, {bound->id}});
    }
    finding.summary += '.';
}

/// The summary lacks its end.
Finding growthFinding(const Grower& grower, const std::string& subject)
{
    const Growth& growth = grower.growth;
    Finding finding;
    finding.range = growth.range;
    finding.summary =
        fmt::format("{} grew steadily by {} a minute", subject, formatValue(60 * growth.perSecond, Unit::Bytes));
    finding.evidence = {{"Growth", growth.perSecond, Unit::BytesPerSecond, {grower.series->id}},
                        {"Memory at the end", growth.level, Unit::Bytes, {grower.series->id}}};
    return finding;
}

Verdict describe(const MemoryHistory& memory, const Grower& grower, std::string_view whose, std::string advice)
{
    Finding finding = growthFinding(
        grower, fmt::format("The memory of {}{}", nameOf(memory.directory(), grower.series->subject), whose));
    addForecast(memory, grower, finding);
    return Verdict::of(std::move(finding), {{std::move(advice)}});
}

/// For memory that runs out with its pool or file system, whose size is not recorded, so that there is no forecast.
Verdict describeReserved(const MemoryHistory& memory, const Grower& grower, std::string_view what, std::string advice)
{
    Finding finding =
        growthFinding(grower, fmt::format("{} of {}", what, nameOf(memory.directory(), grower.series->subject)));
    finding.summary += '.';
    return Verdict::of(std::move(finding), {{std::move(advice)}});
}

Verdict describeUnattributed(const MemoryHistory& memory, const Grower& grower)
{
    Finding finding = growthFinding(grower, "The files in RAM (/dev/shm or /tmp)");
    finding.summary += fmt::format(" while {} ran. Which program wrote them is not known.",
                                   nameOf(memory.directory(), grower.series->subject));
    return Verdict::of(std::move(finding),
                       {{"List the newest with `ls -lt /dev/shm /tmp`. If they are the job's, delete each file or "
                         "shared memory segment once it is used: they take RAM even after the job has ended."}});
}

double paceOf(const std::optional<Grower>& grower)
{
    return grower ? grower->growth.perSecond : 0;
}

} // namespace

Verdict memoryGrowth(const MemoryHistory& memory)
{
    // Anonymous memory only: resident memory also rises as a mapped file is read.
    const SeriesList processes = memory.series("process.memory.private");
    if (processes.empty()) {
        return Verdict::cannotCheck(memory.whyMissing("process.memory.private", "the memory of a watched process"));
    }
    if (std::ranges::none_of(processes, [&](const SeriesInfo* one) { return longEnoughForGrowth(memory, *one); })) {
        return Verdict::cannotCheck(
            fmt::format("no process's memory was measured for {}", formatDuration(shortestGrowth)));
    }
    const std::string leakAdvice =
        "Look for a list or cache that only grows, with a heap profiler (heaptrack, memray). "
        "If the job is still loading its data, this is expected.";
    // The series of the pss source are read seldom, so they end earlier than the others.
    const auto fastestTree = [&](MetricId metricId) {
        const SeriesList trees = memory.series(metricId);
        return fastest(memory, trees, endOf(memory, trees));
    };
    const Nanoseconds end = endOf(memory, processes);
    const auto process = fastest(memory, processes, end);
    const auto tree = fastestTree("tree.memory.pss.anonymous");
    const auto hugetlb = fastest(memory, memory.series("process.memory.hugetlb"), end);
    const auto files = fastestTree("tree.memory.tmpfs");
    if (files && paceOf(files) > std::max({paceOf(process), paceOf(tree), paceOf(hugetlb)})) {
        return describeReserved(memory, *files, "The files in RAM (/dev/shm or /tmp)",
                                "Delete each file or shared memory segment once it is used. They take RAM until then, "
                                "even after the job has ended.");
    }
    if (hugetlb && paceOf(hugetlb) > std::max(paceOf(process), paceOf(tree))) {
        return describeReserved(memory, *hugetlb, "The hugetlb memory",
                                "Look for huge-page mappings that are never unmapped. HugePages_Free in /proc/meminfo "
                                "says how many pages are left.");
    }
    if (tree && (!process || process->growth.perSecond < mainShare * tree->growth.perSecond)) {
        if (const SeriesInfo* sum = memory.find("tree.memory.anonymous", tree->series->subject)) {
            // Copying a shared page changes no process's resident size. The first quarter may hold the forks.
            const TimeRange range = tree->growth.range;
            const Summary resident = memory.snapshot().statistics(sum->id, {range.from + range.length() / 4, range.to});
            if (resident.count > 0 && resident.maximum - resident.minimum < tree->growth.rise / 2) {
                return describe(memory, *tree, " and its forked workers, which copy the pages they shared,",
                                "Keep the workers from writing to inherited data. In Python even reading an object "
                                "writes its reference count: hold the data in NumPy or Arrow arrays.");
            }
            // PSS is read seldom, so a fast sawtooth can look like a slope in it alone.
            if (steadyGrowth(memory, *sum, minRise)) {
                return describe(memory, *tree, " and its descendants", leakAdvice);
            }
        }
    }
    if (process) {
        return describe(memory, *process, "", leakAdvice);
    }
    // Last, so that what may be another program's growth never hides the job's own.
    const auto unattributed = fastestTree("tree.memory.tmpfs.unattributed");
    return unattributed ? describeUnattributed(memory, *unattributed) : Verdict{};
}

} // namespace loadline

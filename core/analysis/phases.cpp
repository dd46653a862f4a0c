#include "core/analysis/phases.h"

#include "core/analysis/phase_sums.h"
#include "core/history/memory_snapshot.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace loadline {
namespace {

constexpr auto phaseFigureTable = std::to_array<PhaseFigure>({
    {"duration_s", "Duration", Unit::Seconds},
    {"operations", "Operations", Unit::One},
    {"operations_per_s", "Operation rate", Unit::PerSecond},
    {"syncs", "Syncs", Unit::One},
    {"peak_memory", "Peak memory", Unit::Bytes},
    {"mean_gpu", "Mean GPU", Unit::Percent},
    {"mean_cpu", "Mean CPU", Unit::Percent},
    {"cycles", "Cycles", Unit::One},
    {"ipc", "IPC", Unit::One},
    {"dram_read_per_operation", "DRAM read per operation (machine-wide)", Unit::Bytes, "DRAM read/op"},
    {"dram_write_per_operation", "DRAM written per operation (machine-wide)", Unit::Bytes, "DRAM write/op"},
    {"dram_total_per_operation", "DRAM total per operation (machine-wide)", Unit::Bytes, "DRAM total/op"},
});

Reading missing(std::string detail, std::string remedy = {})
{
    return Gap{GapReason::Unsupported, std::move(detail), std::move(remedy)};
}

Qualifier firstOf(Qualifier one, Qualifier other)
{
    return one != Qualifier::None ? one : other;
}

/// An exported excerpt keeps its times, so its readings begin well after its extent does.
TimeRange measuredPartOf(const Snapshot& snapshot)
{
    const Metric* everyTick = &metric("monitor.ticks.missed");
    for (const auto& [id, info] : snapshot.directory()->series()) {
        if (const auto lifetime = info.metric == everyTick ? snapshot.lifetime(id) : std::nullopt) {
            return {lifetime->from, snapshot.extent().to};
        }
    }
    return snapshot.extent();
}

/// The markers within `range`, and its ends. A range that begins with the recording takes in earlier checkpoints too.
std::vector<Event> bordersOf(std::span<const Event> markers, TimeRange range, TimeRange extent)
{
    const TimeRange held{std::max(range.from, extent.from), std::min(range.to, extent.to)};
    std::vector<Event> borders;
    std::ranges::copy_if(markers, std::back_inserter(borders), [&](const Event& each) {
        return each.time <= held.to && (each.time >= held.from || range.from <= extent.from);
    });
    if (!borders.empty() && borders.front().time > held.from) {
        borders.insert(borders.begin(), {.time = held.from, .text = "start"});
    }
    if (!borders.empty() && borders.back().time < held.to) {
        borders.push_back({.time = held.to, .text = "end"});
    }
    return borders;
}

/// Of the watched processes, of whole GPUs and of all sockets together, so that nothing is counted twice.
std::vector<SeriesId> seriesOf(const Directory& directory, MetricId id)
{
    const Metric* wanted = &metric(id);
    std::vector<SeriesId> found;
    for (const auto& [series, info] : directory.series()) {
        const Subject& subject = info.subject;
        if (info.metric != wanted || !subject.part.empty()) {
            continue;
        }
        const ProcessInfo* process = directory.process(subject.process);
        const DeviceInfo* device = directory.device(subject.device);
        const bool whole = device != nullptr ? device->parent.empty() : !subject.hasDevice();
        if (subject.process ? process != nullptr && process->watched : whole) {
            found.push_back(series);
        }
    }
    return found;
}

/// One counter of one process's probe, at any time.
class CountCurve {
public:
    CountCurve(const Snapshot& snapshot, const SeriesInfo& total, Reading Checkpoint::* counter,
               std::span<const Event> markers)
        : process_(total.subject.process),
          counter_(counter),
          ended_(snapshot.directory()->exitTime(process_).has_value())
    {
        for (const Summary& summary :
             snapshot.summaries(total.id, TimeRange::everything(), std::numeric_limits<int>::max())) {
            if (summary.count > 0) {
                known_[summary.range.to] = summary.maximum;
            }
        }
        for (const Event& marker : markers) {
            if (const auto count = exactAt(marker)) {
                known_.emplace(marker.time, *count);
            }
        }
        for (const auto& [id, info] : snapshot.directory()->series()) {
            const auto point =
                info.metric->id == "probe.created" && info.subject == total.subject ? snapshot.last(id) : std::nullopt;
            if (point && point->reading.value() && !known_.empty()) {
                known_.emplace(std::min(timeFromValue(*point->reading.value()), known_.begin()->first - Nanoseconds{1}),
                               0);
                startsAtZero_ = true;
            }
        }
    }

    /// Approximate between two readings that differ. None if there are no readings.
    std::optional<Reading> at(const Event& marker) const
    {
        if (const auto count = exactAt(marker)) {
            return *count;
        }
        if (known_.empty()) {
            return std::nullopt;
        }
        const auto after = known_.lower_bound(marker.time);
        if (after == known_.end()) {
            return Reading(known_.rbegin()->second, ended_ ? Qualifier::None : Qualifier::LowerBound);
        }
        if (after->first == marker.time) {
            return after->second;
        }
        if (after == known_.begin()) {
            return Reading(after->second,
                           startsAtZero_ || after->second == 0 ? Qualifier::None : Qualifier::LowerBound);
        }
        const auto before = std::prev(after);
        const double share = toSeconds(marker.time - before->first) / toSeconds(after->first - before->first);
        return Reading(std::round(std::lerp(before->second, after->second, share)),
                       before->second == after->second ? Qualifier::None : Qualifier::Approximate);
    }

private:
    std::optional<double> exactAt(const Event& marker) const
    {
        const auto isExact = [](const Reading& count) { return count.value() && count.qualifier() == Qualifier::None; };
        const auto& read = marker.checkpoint;
        const bool known = marker.process == process_ && read && isExact(read->operations) && isExact(read->syncs);
        return known ? (*read.*counter_).value() : std::nullopt;
    }

    TaskId process_;
    Reading Checkpoint::* counter_;
    std::map<Nanoseconds, double> known_;
    bool startsAtZero_ = false;
    bool ended_ = false;
};

/// How much all probes counted between each border and the next.
std::vector<Reading> countsBetween(const Snapshot& snapshot, MetricId id, Reading Checkpoint::* counter,
                                   std::span<const Event> markers, std::span<const Event> borders)
{
    std::vector<Reading> counts(borders.size() - 1,
                                missing("no process has a probe", "Count operations with Loadline's probe."));
    const Metric* total = &metric(id);
    for (const auto& [series, info] : snapshot.directory()->series()) {
        if (info.metric != total) {
            continue;
        }
        const CountCurve curve(snapshot, info, counter, markers);
        std::optional<Reading> before = curve.at(borders.front());
        for (std::size_t index = 0; index < counts.size() && before; ++index) {
            const std::optional<Reading> after = curve.at(borders[index + 1]);
            Reading& sum = counts[index];
            sum = Reading(sum.value().value_or(0) + std::max(0.0, *after->value() - *before->value()),
                          firstOf(sum.qualifier(), firstOf(before->qualifier(), after->qualifier())));
            before = after;
        }
    }
    return counts;
}

Reading amountOf(const PhaseSum& sum, const Reading& absent)
{
    if (sum.covered <= 0) {
        return sum.gap.value_or(absent);
    }
    return {sum.integral, sum.gap ? Qualifier::LowerBound : sum.qualifier};
}

Reading ratio(const Reading& amount, const Reading& divisor, const Reading& ifZero)
{
    if (!amount.value() || !divisor.value()) {
        return amount.value() ? divisor : amount;
    }
    if (*divisor.value() <= 0) {
        return ifZero;
    }
    const Qualifier ofDivisor = divisor.qualifier() == Qualifier::None ? Qualifier::None : Qualifier::Approximate;
    return {*amount.value() / *divisor.value(), firstOf(ofDivisor, amount.qualifier())};
}

/// A history forgets most short-lived processes. Their trees' totals still count them, but are read only once a second.
std::vector<std::optional<Reading>> peakMemoryOf(const Snapshot& snapshot, std::span<const Phase> phases)
{
    const Directory& directory = *snapshot.directory();
    const Metric& rss = metric("process.memory.rss");
    std::vector<SeriesId> kinds; // proc_pid_status(5): VmRSS is the sum of these three.
    for (const MetricId id :
         std::initializer_list<MetricId>{"tree.memory.anonymous", "tree.memory.file", "tree.memory.shared"}) {
        std::ranges::copy(seriesOf(directory, id), std::back_inserter(kinds));
    }
    const auto ofTrees = peaksOver(snapshot, kinds, phases);
    auto peaks = peaksOver(snapshot, seriesOf(directory, rss.id), phases);
    const auto seenWithin = [](const std::optional<Reading>& peak) {
        return peak && peak->qualifier() == Qualifier::None ? peak->value() : std::nullopt;
    };
    for (std::size_t index = 0; index < phases.size(); ++index) {
        const auto least = std::max(seenWithin(peaks[index]), seenWithin(ofTrees[index]));
        if (least && lacksSeries(snapshot, rss, phases[index].range)) {
            peaks[index] = Reading(*least, Qualifier::LowerBound);
        }
    }
    return peaks;
}

void addFigures(std::vector<Phase>& phases, const Snapshot& snapshot, const std::vector<Reading>& operations,
                const std::vector<Reading>& syncs)
{
    const Directory& directory = *snapshot.directory();
    const auto sums = [&](MetricId id) {
        auto found = sumsOver(snapshot, seriesOf(directory, id), phases);
        const Metric& summed = metric(id);
        for (std::size_t index = 0; index < phases.size(); ++index) {
            if (lacksSeries(snapshot, summed, phases[index].range)) {
                found[index].qualifier = Qualifier::LowerBound;
            }
        }
        return found;
    };
    const auto memory = peakMemoryOf(snapshot, phases);
    const auto gpu = sums("gpu.utilization");
    const auto cpu = seriesOf(directory, "tree.cpu").empty() ? sums("process.cpu") : sums("tree.cpu");
    const auto cycles = sums("process.cycles");
    const auto instructions = sums("process.instructions");
    const std::array dram{sums("dram.read"), sums("dram.write"), sums("dram.total")};

    const Reading noProcess = missing("no watched process was measured in this phase");
    const Reading noGpu = missing("no GPU was measured in this phase");
    const Reading noCycles = missing("no cycles were counted in this phase", "Record with --counters.");
    const Reading noDram = missing("DRAM bandwidth was not measured in this phase");
    const Reading noTime = missing("the phase took no time");
    const Reading noOperations = missing("the phase had no operations");
    for (std::size_t index = 0; index < phases.size(); ++index) {
        Phase& phase = phases[index];
        const double seconds = toSeconds(phase.range.length());
        const bool beganUnseen = phase.range.from < snapshot.extent().from;
        const Reading cycleCount = amountOf(cycles[index], noCycles);
        const Reading gpuBusy = amountOf(gpu[index], noGpu);
        const auto ofWholePhase = [&](const Reading& amount) {
            return beganUnseen && amount.value() ? Reading(*amount.value(), Qualifier::LowerBound) : amount;
        };
        phase.figures = {seconds,
                         operations[index],
                         ratio(operations[index], seconds, noTime),
                         syncs[index],
                         memory[index].value_or(noProcess),
                         gpuBusy.value() ? Reading(*gpuBusy.value() / gpu[index].covered, gpu[index].qualifier)
                                         : gpuBusy,
                         ratio(ofWholePhase(amountOf(cpu[index], noProcess)), seconds, noTime),
                         ofWholePhase(cycleCount),
                         ratio(amountOf(instructions[index], noCycles), cycleCount, noCycles)};
        for (const auto& traffic : dram) {
            phase.figures.push_back(
                ratio(ofWholePhase(amountOf(traffic[index], noDram)), operations[index], noOperations));
        }
    }
}

} // namespace

std::span<const PhaseFigure> phaseFigures()
{
    return phaseFigureTable;
}

std::vector<Event> markersOf(const Snapshot& snapshot)
{
    std::vector<Event> markers = snapshot.events(TimeRange::everything());
    std::erase_if(markers, [](const Event& event) { return event.kind != Event::Kind::Marker; });
    for (Event& marker : markers) {
        if (marker.checkpoint) {
            marker.time = std::min(marker.checkpoint->time, marker.checkpoint->tick.to);
        }
    }
    std::ranges::stable_sort(markers, {}, &Event::time);
    return markers;
}

std::vector<Phase> phasesOf(const Snapshot& snapshot, TimeRange range)
{
    const std::vector<Event> markers = markersOf(snapshot);
    const std::vector<Event> borders = bordersOf(markers, range, measuredPartOf(snapshot));
    std::vector<Phase> phases;
    for (std::size_t index = 1; index < borders.size(); ++index) {
        const Event& from = borders[index - 1];
        const Event& to = borders[index];
        phases.push_back({from.text + " → " + to.text, {from.time, to.time}, {}});
    }
    if (!phases.empty()) {
        addFigures(phases, snapshot,
                   countsBetween(snapshot, "probe.operations.total", &Checkpoint::operations, markers, borders),
                   countsBetween(snapshot, "probe.syncs.total", &Checkpoint::syncs, markers, borders));
    }
    return phases;
}

} // namespace loadline

#include "core/analysis/statistics.h"

#include "core/formats/checkpoint_series.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace loadline {
namespace {

/// Where the tick of a source's first frame began. That is later than zero in an excerpt.
Nanoseconds startOf(const Frame& frame)
{
    std::optional<Nanoseconds> tick;
    for (const Sample& sample : frame.samples) {
        if (sample.span > Nanoseconds{0}) {
            tick = std::min(tick.value_or(sample.span), sample.span);
        }
    }
    const Nanoseconds start = frame.time - tick.value_or(Nanoseconds{0});
    // Baselines are taken a moment after a recording starts.
    return tick && start < *tick / 2 ? Nanoseconds{0} : start;
}

void addGap(std::vector<GapTotal>& totals, const Gap& gap, Nanoseconds span)
{
    const auto known = std::ranges::find(totals, gap.reason, [](const GapTotal& total) { return total.gap.reason; });
    if (known == totals.end()) {
        totals.push_back({gap, span});
    } else {
        known->duration += span;
    }
}

void addSample(std::vector<SeriesStatistics>& all, std::size_t number, Nanoseconds time, const Sample& sample,
               Nanoseconds from)
{
    // A range that starts at zero cuts nothing, though an imported log's first row reaches back before it.
    const Nanoseconds span = from > Nanoseconds{0} ? std::min(sample.span, std::max(time, from) - from) : sample.span;
    const Summary summary = Summary::of(time, span, sample.reading);
    if (number == all.size()) {
        all.push_back({.summary = summary});
    } else {
        all[number].summary.extend(summary);
    }
    if (const Gap* gap = sample.reading.gap()) {
        addGap(all[number].gaps, *gap, span);
    }
}

auto placeInList(const SeriesStatistics& entry)
{
    const Subject& subject = entry.series.subject;
    return std::tie(subject.process, subject.thread, subject.device, entry.series.metric->id, subject.part);
}

} // namespace

Statistics gatherStatistics(FrameSource& source, Nanoseconds from)
{
    Statistics statistics{.recording = source.recording()};
    SeriesIndex index;
    CheckpointEncoder checkpoints;
    bool first = true;
    while (const FramePtr next = source.next()) {
        const Frame& frame = checkpoints.encode(*next);
        if (std::exchange(first, false)) {
            statistics.times.from = startOf(frame);
        }
        statistics.times.to = frame.time;
        index.declare(frame);
        for (const Sample& sample : frame.samples) {
            if (const auto number = index.numberOf(sample.series)) {
                addSample(statistics.series, *number, frame.time, sample, from);
            }
        }
    }
    statistics.times.from = std::min(std::max(statistics.times.from, from), statistics.times.to);
    std::vector<NamedSeries> names = index.series();
    for (std::size_t number = 0; number < names.size(); ++number) {
        statistics.series[number].series = std::move(names[number]);
    }
    std::ranges::sort(statistics.series, {}, placeInList);
    return statistics;
}

} // namespace loadline

#include "core/analysis/range_statistics.h"
#include "core/history/memory_snapshot.h"

#include <algorithm>

namespace loadline {
namespace {

/// Enough to see a level rise and fall.
constexpr int pieces = 16;

void addSeries(RangeSeries& figures, const Snapshot& snapshot, SeriesId series, TimeRange range)
{
    for (Summary piece : snapshot.summaries(series, range, pieces)) {
        const TimeRange inside{std::max(piece.range.from, range.from), std::min(piece.range.to, range.to)};
        if (inside.from >= inside.to) {
            continue;
        }
        piece.covered =
            fromSeconds(toSeconds(piece.covered) * toSeconds(inside.length()) / toSeconds(piece.range.length()));
        if (piece.count > 1 && piece.range != inside && piece.qualifier == Qualifier::None) {
            piece.qualifier = Qualifier::Approximate;
        }
        piece.range = inside;
        figures.extend(piece);
        if (piece.hasGap && !figures.gap) {
            if (const auto point = snapshot.at(series, inside.to); point && point->reading.gap() != nullptr) {
                figures.gap = point->reading;
            }
        }
    }
}

} // namespace

std::optional<RangeStatistics> estimateRange(const Snapshot& snapshot, TimeRange range, const std::stop_token& stop)
{
    const Directory& directory = *snapshot.directory();
    std::map<std::pair<Subject, MetricId>, RangeSeries> byMeaning;
    for (const auto& [id, info] : directory.series()) {
        if (stop.stop_requested()) {
            return std::nullopt;
        }
        RangeSeries& figures = byMeaning[{info.subject, info.metric->id}];
        figures.series.metric = info.metric;
        figures.series.subject = info.subject;
        addSeries(figures, snapshot, id, range);
    }
    RangeStatistics statistics{.range = range};
    for (auto& [key, figures] : byMeaning) {
        if (figures.sampled()) {
            if (lacksSeries(snapshot, *figures.series.metric, range)) {
                statistics.incomplete.insert(figures.series.metric);
            }
            figures.nameFrom(directory);
            statistics.series.push_back(std::move(figures));
        }
    }
    return statistics;
}

} // namespace loadline

#include "core/analysis/comparison/comparison.h"

#include "core/analysis/comparison/series_rows.h"
#include "core/analysis/phases.h"
#include "core/model/units.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace loadline {
namespace {

/// Series times phases. Past it, phases have only the most important series.
constexpr std::size_t maxSeriesInPhases = 100'000;
constexpr double minTellingWeight = 0.02;

struct PhasePair {
    const Phase* a = nullptr;
    const Phase* b = nullptr;
    int occurrence = 1;
};

std::vector<PhasePair> matchPhases(const std::vector<Phase>& a, const std::vector<Phase>& b)
{
    std::vector<PhasePair> pairs;
    std::map<std::string_view, std::vector<std::size_t>> placesInB;
    for (const Phase& phase : b) {
        auto& places = placesInB[phase.name];
        places.push_back(pairs.size());
        pairs.push_back({nullptr, &phase, static_cast<int>(places.size())});
    }
    std::map<std::string_view, std::size_t> seen;
    for (const Phase& phase : a) {
        const std::size_t earlier = seen[phase.name]++;
        if (const auto& places = placesInB[phase.name]; earlier < places.size()) {
            pairs[places[earlier]].a = &phase;
        } else {
            pairs.push_back({&phase, nullptr, static_cast<int>(earlier + 1)});
        }
    }
    return pairs;
}

Difference durations(const TimeRange* a, const TimeRange* b)
{
    const auto length = [](const TimeRange* range) {
        return range != nullptr ? std::optional<Reading>(toSeconds(range->length())) : std::nullopt;
    };
    return {.id = "duration", .label = "duration", .unit = Unit::Seconds, .a = length(a), .b = length(b)};
}

ComparedSpan phaseTable(const PhasePair& pair)
{
    const auto [a, b, occurrence] = pair;
    ComparedSpan span{.phase = (b != nullptr ? b : a)->name, .occurrence = occurrence};
    span.differences.push_back(durations(a != nullptr ? &a->range : nullptr, b != nullptr ? &b->range : nullptr));
    for (std::size_t index = 1; index < phaseFigures().size(); ++index) {
        const PhaseFigure& figure = phaseFigures()[index];
        const auto of = [index](const Phase* phase) {
            return phase != nullptr ? std::optional(phase->figures.at(index)) : std::nullopt;
        };
        span.differences.push_back(
            {.id = figure.id, .label = figure.label, .unit = figure.unit, .a = of(a), .b = of(b)});
    }
    return span;
}

void addSeries(ComparedSpan& span, std::span<const SeriesRow> rows, const Snapshot& a, TimeRange inA, const Snapshot& b,
               TimeRange inB, const std::stop_token& stop)
{
    const auto figures = std::ssize(span.differences);
    for (const SeriesRow& row : rows) {
        if (stop.stop_requested()) {
            return;
        }
        // A running total says nothing of one phase; its rate does.
        if (span.phase && row.metric->kind == Metric::Kind::Total) {
            continue;
        }
        if (auto difference = row.over(a, inA, b, inB)) {
            span.differences.push_back(std::move(*difference));
        }
    }
    std::ranges::stable_sort(span.differences.begin() + figures, span.differences.end(), std::greater(),
                             &Difference::weight);
}

std::optional<double> valueOf(const std::optional<Reading>& reading)
{
    return reading ? reading->value() : std::nullopt;
}

ComparedSpan abridged(const ComparedSpan& span, std::size_t series)
{
    ComparedSpan brief{.phase = span.phase, .occurrence = span.occurrence};
    // One change shows in many series, such as each kind of memory or each thread of a pool, and must not fill the
    // table.
    constexpr int maxOfMetric = 4;
    constexpr int maxOfOwnerAndUnit = 2;
    std::map<const Metric*, int> ofMetric;
    std::map<std::pair<std::string_view, Unit>, int> ofOwnerAndUnit;
    for (const Difference& row : span.differences) {
        if (row.metric == nullptr) {
            if (valueOf(row.a) || valueOf(row.b)) {
                brief.differences.push_back(row);
            }
        } else if (series > 0 && row.weight >= minTellingWeight) {
            int& alike = ofOwnerAndUnit[{row.owner, row.unit}];
            if (alike < maxOfOwnerAndUnit && ofMetric[row.metric]++ < maxOfMetric) {
                brief.differences.push_back(row);
                ++alike;
                --series;
            }
        }
    }
    return brief;
}

} // namespace

std::optional<double> Difference::change() const
{
    const auto before = valueOf(a);
    const auto after = valueOf(b);
    return before && after && *before != 0 ? std::optional((*after - *before) / std::abs(*before)) : std::nullopt;
}

Comparison compareRuns(const Snapshot& a, const Snapshot& b, const std::stop_token& stop)
{
    const std::vector<SeriesRow> rows = seriesRows(*a.directory(), *b.directory());
    const TimeRange allOfA = a.extent();
    const TimeRange allOfB = b.extent();
    Comparison comparison;
    comparison.spans.emplace_back().differences.push_back(durations(&allOfA, &allOfB));
    addSeries(comparison.spans.back(), rows, a, allOfA, b, allOfB, stop);

    const std::vector<Phase> phasesOfA = phasesOf(a, allOfA);
    const std::vector<Phase> phasesOfB = phasesOf(b, allOfB);
    const std::vector<PhasePair> pairs = matchPhases(phasesOfA, phasesOfB);
    for (const PhasePair& pair : pairs) {
        comparison.spans.push_back(phaseTable(pair));
        if (pair.a != nullptr && pair.b != nullptr) {
            const auto foremost = std::span(rows).first(std::min(rows.size(), maxSeriesInPhases / pairs.size()));
            addSeries(comparison.spans.back(), foremost, a, pair.a->range, b, pair.b->range, stop);
        }
    }
    return stop.stop_requested() ? Comparison() : std::move(comparison);
}

Comparison abridged(const Comparison& comparison, std::size_t seriesOverall, std::size_t seriesByPhase,
                    std::size_t phases)
{
    std::vector<const ComparedSpan*> kept;
    kept.reserve(comparison.spans.size());
    for (const ComparedSpan& span : comparison.spans) {
        kept.push_back(&span);
    }
    if (kept.size() > phases + 1) {
        std::ranges::stable_sort(kept.begin() + 1, kept.end(), std::greater(), [](const ComparedSpan* span) {
            const Difference& duration = span->differences.front();
            return std::abs(valueOf(duration.b).value_or(0) - valueOf(duration.a).value_or(0));
        });
        kept.resize(phases + 1);
        std::ranges::sort(kept);
    }
    Comparison brief;
    for (const ComparedSpan* span : kept) {
        brief.spans.push_back(abridged(*span, span->phase ? seriesByPhase : seriesOverall));
    }
    return brief;
}

std::string changeText(const Difference& difference)
{
    const auto before = valueOf(difference.a);
    const auto after = valueOf(difference.b);
    if (!before || !after) {
        return {};
    }
    if (*before == *after) {
        return "same";
    }
    const auto change = difference.change();
    if (!change) {
        return "from 0";
    }
    if (std::abs(*change) < 0.0005) {
        return "0 %"; // Rather than "-0 %".
    }
    const std::string sign = *change > 0 ? "+" : "-";
    return *change >= 9 ? fmt::format("x{:.0f}", *change + 1)
                        : sign + formatValue(std::abs(*change) * 100, Unit::Percent);
}

} // namespace loadline

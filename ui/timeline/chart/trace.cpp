#include "ui/timeline/chart/trace.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace loadline::ui {
namespace {

void addGap(std::vector<Trace::Columns>& gaps, Trace::Columns columns)
{
    if (gaps.empty() || gaps.back().to < columns.from) {
        gaps.push_back(columns);
    }
    gaps.back().to = std::max(columns.to, gaps.back().from + 1);
}

void addStep(std::vector<QPointF>& vertices, Trace::Columns columns, double value)
{
    if (!vertices.empty() && vertices.back().y() == value) {
        vertices.back().setX(columns.to);
    } else {
        vertices.emplace_back(columns.from, value);
        vertices.emplace_back(columns.to, value);
    }
}

bool isOfExitedTask(const Snapshot& snapshot, SeriesId series)
{
    const SeriesInfo* info = snapshot.directory()->series(series);
    return info != nullptr && snapshot.directory()->exitTime(info->subject.process, info->subject.thread);
}

} // namespace

Trace traceOf(const Snapshot& snapshot, SeriesId series, const TimeScale& scale, int coarseness)
{
    const auto column = [&](Nanoseconds time) {
        return std::round(std::clamp(scale.columnOf(time), -1.0, static_cast<double>(scale.width)));
    };
    Trace trace;
    Nanoseconds lineEnd{};
    for (const Summary& summary : snapshot.summaries(series, scale.visible, std::max(scale.width / coarseness, 1))) {
        const Trace::Columns columns{column(summary.range.from), column(summary.range.to)};
        if (summary.hasGap) {
            addGap(trace.gaps, columns);
        }
        if (summary.count == 0) {
            continue;
        }
        if (!trace.vertices.empty() && summary.range.from > lineEnd) {
            trace.vertices.emplace_back(trace.vertices.back().x(), std::numeric_limits<double>::quiet_NaN());
        }
        const bool level = summary.minimum == summary.maximum;
        addStep(trace.vertices, columns, level ? summary.minimum : summary.mean);
        if (!level) {
            trace.bands.push_back({columns, summary.minimum, summary.maximum});
        }
        trace.peak = std::max(trace.peak, summary.maximum);
        lineEnd = summary.range.to;
    }
    // The line of a task that came and went within a column has no length, and would hide a spike.
    if (!trace.vertices.empty() && trace.vertices.back().x() - trace.vertices.front().x() <= 1 &&
        isOfExitedTask(snapshot, series)) {
        const double from = std::min(trace.vertices.front().x(), scale.width - 1.0);
        trace.bands = {{{from, from + 1}, 0, trace.peak}};
    }
    return trace;
}

Trace heldTraceOf(const Snapshot& snapshot, SeriesId series, const TimeScale& scale, Nanoseconds now, int coarseness)
{
    Trace trace = traceOf(snapshot, series, scale, coarseness);
    now = std::min(now, snapshot.extent().to); // Another host may go on for longer.
    const auto point = snapshot.at(series, now);
    const auto value = point && point->time < now ? point->reading.value() : std::nullopt;
    if (value && !trace.vertices.empty()) {
        const double from = trace.vertices.back().x();
        addStep(trace.vertices, {from, std::max(from, std::round(scale.columnOf(now)))}, *value);
    }
    return trace;
}

std::vector<Trace::Band> stepsOf(const Trace& trace)
{
    std::vector<Trace::Band> steps;
    for (std::size_t i = 1; i < trace.vertices.size(); ++i) {
        const QPointF from = trace.vertices[i - 1];
        const QPointF to = trace.vertices[i];
        if (from.y() == to.y()) {
            steps.push_back({{from.x(), to.x()}, 0, to.y()});
        }
    }
    return steps;
}

Trace TraceStack::add(const std::vector<Trace>& traces, Metric::Aggregation aggregation)
{
    Trace layer;
    std::vector<Trace::Columns> gaps;
    std::vector<std::optional<double>> sums(heights_.size());
    for (const Trace& trace : traces) {
        gaps.insert(gaps.end(), trace.gaps.begin(), trace.gaps.end());
        for (const Trace::Band& step : stepsOf(trace)) {
            const auto end = std::min(static_cast<std::size_t>(std::max(step.columns.to, 0.0)), sums.size());
            for (auto x = static_cast<std::size_t>(std::max(step.columns.from, 0.0)); x < end; ++x) {
                const double before = sums[x].value_or(0);
                sums[x] =
                    aggregation == Metric::Aggregation::Sum ? before + step.maximum : std::max(before, step.maximum);
            }
        }
    }
    std::ranges::sort(gaps, {}, &Trace::Columns::from);
    for (const Trace::Columns& gap : gaps) {
        addGap(layer.gaps, {gap.from, layer.gaps.empty() ? gap.to : std::max(gap.to, layer.gaps.back().to)});
    }
    for (std::size_t x = 0; x < sums.size(); ++x) {
        const std::optional<double>& sum = sums[x];
        if (!sum) {
            continue;
        }
        const Trace::Band cell{{static_cast<double>(x), static_cast<double>(x + 1)}, heights_[x], heights_[x] + *sum};
        Trace::Band* last = layer.bands.empty() ? nullptr : &layer.bands.back();
        const bool touches = last != nullptr && last->columns.to == cell.columns.from;
        if (last != nullptr && !touches) {
            layer.vertices.emplace_back(last->columns.to, std::numeric_limits<double>::quiet_NaN());
        }
        if (touches && last->minimum == cell.minimum && last->maximum == cell.maximum) {
            last->columns.to = cell.columns.to;
        } else {
            layer.bands.push_back(cell);
        }
        addStep(layer.vertices, cell.columns, cell.maximum);
        heights_[x] = cell.maximum;
        layer.peak = std::max(layer.peak, cell.maximum);
    }
    return layer;
}

} // namespace loadline::ui

#include "ui/timeline/chart/baseline_overlay.h"

#include "ui/theme/reading_text.h"
#include "ui/theme/theme.h"

#include <algorithm>

namespace loadline::ui {
namespace {

constexpr Line::Style dashed = Line::Style::Limit;

QColor muted(const QColor& color)
{
    return blend(color, Theme::current().background, 0.25);
}

} // namespace

BaselineOverlay::BaselineOverlay(const TimeAxis& axis, QObject* parent) : QObject(parent), axis_(axis) {}

void BaselineOverlay::show(SnapshotPtr snapshot, Counterparts counterparts, Nanoseconds offset)
{
    if (snapshot != snapshot_ || counterparts != counterparts_ || offset != offset_) {
        snapshot_ = std::move(snapshot);
        counterparts_ = std::move(counterparts);
        offset_ = offset;
        emit changed();
    }
}

bool BaselineOverlay::covers(const Line& line) const
{
    return snapshot_ && line.style != Line::Style::Limit && counterparts_.contains(line.series->id);
}

std::size_t BaselineOverlay::linesCovered(const TrackPlan& plan) const
{
    const auto count = [this](const std::vector<Line>& lines) {
        return static_cast<std::size_t>(
            std::ranges::count_if(lines, [this](const Line& line) { return covers(line); }));
    };
    return snapshot_ ? count(plan.machineLines) + count(plan.processLines) : 0;
}

std::vector<Trace> BaselineOverlay::tracesOf(const Line& line, std::optional<TraceStack>& stack) const
{
    const TimeRange visible = axis_.scale().visible;
    const TimeScale scale{{visible.from - offset_, visible.to - offset_}, axis_.scale().width};
    std::vector<Trace> traces;
    for (const SeriesId series : counterparts_.at(line.series->id)) {
        traces.push_back(traceOf(*snapshot_, series, scale));
    }
    if (line.style == Line::Style::Layer) {
        traces = {(stack ? *stack : stack.emplace(scale.width)).add(traces)};
    }
    for (Trace& trace : traces) {
        trace.bands.clear();
        trace.gaps.clear(); // Hatching would say that the run in view lacks readings. The line still breaks.
    }
    return traces;
}

LegendRow BaselineOverlay::legendRowOf(const Line& line, const QColor& color) const
{
    LegendRow row{.style = dashed,
                  .color = muted(color),
                  .label = tr("baseline"),
                  .value = noReading(),
                  .description = tr("The line above, in the baseline."),
                  .absent = true};
    for (const SeriesId series : counterparts_.at(line.series->id)) {
        if (const auto point = snapshot_->at(series, axis_.instant() - offset_);
            point && axis_.instant() - offset_ <= snapshot_->extent().to) {
            row.value = readingText(point->reading, line.series->metric->unit);
            row.description += u'\n' + caveat(point->reading);
            row.absent = false;
            break;
        }
    }
    return row;
}

QPen BaselineOverlay::penOf(const QColor& color)
{
    return penFor(dashed, muted(color));
}

} // namespace loadline::ui

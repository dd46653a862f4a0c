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

void BaselineOverlay::show(const Host::Baseline& baseline)
{
    if (baseline != baseline_) {
        baseline_ = baseline;
        emit changed();
    }
}

bool BaselineOverlay::covers(const Line& line) const
{
    return baseline_.snapshot && line.style != Line::Style::Limit && baseline_.counterparts.contains(line.series->id);
}

std::size_t BaselineOverlay::linesCovered(const TrackPlan& plan) const
{
    const auto count = [this](const std::vector<Line>& lines) {
        return static_cast<std::size_t>(
            std::ranges::count_if(lines, [this](const Line& line) { return covers(line); }));
    };
    return baseline_.snapshot ? count(plan.machineLines) + count(plan.processLines) : 0;
}

std::vector<Trace> BaselineOverlay::tracesOf(const Line& line, std::optional<TraceStack>& stack) const
{
    const TimeRange visible = axis_.scale().visible;
    const TimeScale scale{{visible.from - baseline_.offset, visible.to - baseline_.offset}, axis_.scale().width};
    std::vector<Trace> traces;
    for (const SeriesId series : baseline_.counterparts.at(line.series->id)) {
        traces.push_back(traceOf(*baseline_.snapshot, series, scale));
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
    for (const SeriesId series : baseline_.counterparts.at(line.series->id)) {
        if (const auto point = baseline_.snapshot->at(series, axis_.instant() - baseline_.offset);
            point && axis_.instant() - baseline_.offset <= baseline_.snapshot->extent().to) {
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

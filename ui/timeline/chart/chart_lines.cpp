#include "ui/timeline/chart/chart_lines.h"

#include "ui/models/tracks/quantities.h"
#include "ui/theme/theme.h"
#include "ui/timeline/chart/baseline_overlay.h"
#include "ui/timeline/chart/line_choice.h"
#include "ui/timeline/chart/value_scale.h"

#include <algorithm>
#include <cmath>

namespace loadline::ui {
namespace {

constexpr std::size_t minRows = 3;
constexpr std::size_t commonRows = 5; ///< Process lines get what the others leave of these, if that will do.
constexpr std::size_t maxRowsUnasked = 8;
constexpr std::size_t maxRowsAsked = 2 * ProcessColors::count;
/// A cgroup's limit further above the lines than this would flatten them, and is only in the legend.
constexpr double farthestLimit = 4;
/// A sum of others further above the named lines than this would flatten them, and runs off the scale.
constexpr double farthestOthers = 2.5;
/// Shares that were sampled apart add up to a little more than their whole.
constexpr double slackOfSums = 1.05;

std::size_t fixedRows(const TrackPlan& plan)
{
    return plan.machineLines.size() + (hasUnattributed(plan) ? 1 : 0);
}

/// The metric's range if it has one; else the limit while nothing exceeds it; else a round value.
double neededTop(const Metric& metric, double peak, double pooledPeak, double limit)
{
    if (metric.maximum && pooledPeak <= *metric.maximum * slackOfSums) {
        return *metric.maximum;
    }
    return limit > 0 && peak <= limit ? limit : roundCeiling(peak, metric.unit);
}

/// Zero if nothing is negative.
double lowestOf(const std::vector<TrackPlot::Curve>& curves)
{
    double lowest = 0;
    for (const TrackPlot::Curve& curve : curves) {
        for (const QPointF& vertex : curve.trace.vertices) {
            lowest = std::fmin(lowest, vertex.y()); // Skips the NaN of a break.
        }
        for (const Trace::Band& band : curve.trace.bands) {
            lowest = std::fmin(lowest, band.minimum);
        }
    }
    return lowest;
}

} // namespace

const Metric& firstMetric(const TrackPlan& plan)
{
    return *(plan.machineLines.empty() ? plan.processLines : plan.machineLines).front().series->metric;
}

std::size_t ChartLines::usualRows(const TrackPlan& plan)
{
    const std::size_t fixed = fixedRows(plan);
    const std::size_t wanted = plan.namesAll ? maxRowsAsked
                                             : std::max(commonRows - std::min(commonRows, fixed),
                                                        std::min(fewestRows(plan.processLines), maxRowsUnasked));
    return std::max(minRows, fixed + std::min(plan.processLines.size(), wanted) +
                                 std::min(plan.cgroupLimits.size(), maxCgroupLimits));
}

void ChartLines::choose(const TrackPlan& plan, std::optional<std::size_t> rows, bool warning)
{
    open_ = rows.has_value();
    named_.clear();
    others_.clear();
    if (plan.kind == TrackPlan::Kind::Heading) {
        return;
    }
    for (const Line& line : plan.machineLines) {
        named_.push_back({line, warning ? Theme::current().warning : machineColor(plan, line, named_.size())});
    }
    if (!open_ && !named_.empty()) {
        return;
    }
    const TimeRange visible = axis_.scale().visible;
    const std::vector<Line> limits = chooseLimits(plan.cgroupLimits, *axis_.snapshot(), visible);
    const std::size_t ofBaseline = std::min(rows.value_or(0) / 2, baseline_.linesCovered(plan));
    const std::size_t taken = fixedRows(plan) + limits.size() + ofBaseline;
    const std::size_t room = rows.value_or(0) - std::min(rows.value_or(0), taken);
    LineChoice choice = chooseLines(plan.processLines, *axis_.snapshot(), visible, room, namedBefore_);
    namedBefore_.clear();
    for (const ColoredLine& each : colored(choice.named)) {
        named_.push_back(each);
        namedBefore_.push_back(each.line.series->id);
    }
    for (const Line& line : limits) {
        named_.push_back({line, machineColor(plan, line, 0)});
    }
    if (open_) {
        others_ = std::move(choice.others);
    }
}

std::vector<ChartLines::ColoredLine> ChartLines::colored(const std::vector<Line>& lines)
{
    const auto ownKey = [](const SeriesInfo& series) {
        const Subject& subject = series.subject;
        const bool namedValue = series.metric->id.starts_with("probe.value");
        return subject.process && !namedValue ? subject.thread : TaskId{1, std::chrono::milliseconds(series.id)};
    };
    // One that returns to the legend may find its colour taken, and then all are dealt anew.
    std::map<QRgb, TaskId> holders;
    for (const Line& line : lines) {
        const TaskId key = ownKey(*line.series);
        if (key && holders.try_emplace(ownColors_.color(key).rgb(), key).first->second != key) {
            ownColors_ = {};
            break;
        }
    }
    std::vector<TaskId> processes;
    for (const Line& line : lines) {
        if (!ownKey(*line.series)) {
            processes.push_back(line.series->subject.process);
        }
    }
    // The living come first, since they have tick boxes to match.
    const Directory& directory = *axis_.snapshot()->directory();
    std::ranges::stable_partition(processes, [&](TaskId process) { return !directory.exitTime(process, {}); });
    const auto processColors = colors_.distinctColors(processes);
    std::vector<ColoredLine> result;
    for (const Line& line : lines) {
        const TaskId key = ownKey(*line.series);
        const Quantity quantity = Quantity::of(*line.series->metric).value_or(Quantity());
        result.push_back(
            {line, quantity.shade(key ? ownColors_.color(key) : processColors.at(line.series->subject.process))});
    }
    return result;
}

ChartLines::Drawing ChartLines::draw(const TrackPlan& plan) const
{
    Drawing drawing;
    double peak = 0;
    double pooledPeak = 0;
    std::vector<double> limits;
    const auto add = [&](Trace trace, Line::Style style, const QColor& color) {
        if (style == Line::Style::Limit) {
            limits.push_back(trace.peak);
            trace.gaps.clear(); // Hatching would say that the readings under it are missing.
        } else {
            peak = std::max(peak, trace.peak);
        }
        if (!open_ && trace.vertices.empty()) {
            trace.gaps.clear(); // The note says why, and a row of hatching would drown the other strips.
        }
        drawing.curves.push_back(
            {std::move(trace), penFor(style, color), fillFor(style, color), style == Line::Style::Area});
    };
    const Snapshot& snapshot = *axis_.snapshot();
    const TimeScale& scale = axis_.scale();
    for (const Pool& pool : others_) {
        if (pool.style != Line::Style::Layer) {
            TraceStack alone(scale.width);
            add(pooledTrace(pool, alone, axis_), pool.style, pooledColor(pool));
            pooledPeak = peak;
        }
    }
    peak = 0;
    TraceStack stack(scale.width);
    for (const auto& [line, color] : named_) {
        const SeriesId id = line.series->id;
        add(line.style == Line::Style::Layer   ? stack.add({heldTraceOf(snapshot, id, scale, axis_.newest())})
            : line.style == Line::Style::Limit ? heldTraceOf(snapshot, id, scale, axis_.newest())
                                               : traceOf(snapshot, id, scale),
            line.style, color);
    }
    for (const Pool& pool : others_) {
        if (pool.style == Line::Style::Layer) {
            add(pooledTrace(pool, stack, axis_), pool.style, pooledColor(pool));
        }
    }
    std::optional<TraceStack> baselineStack;
    for (const auto& [line, color] : named_) {
        if (baseline_.covers(line)) {
            for (Trace& trace : baseline_.tracesOf(line, baselineStack)) {
                peak = std::max(peak, trace.peak);
                drawing.curves.push_back({std::move(trace), BaselineOverlay::penOf(color), Qt::NoBrush});
            }
        }
    }
    if (peak == 0 || pooledPeak <= farthestOthers * peak) {
        peak = std::max(peak, pooledPeak);
    } else {
        pooledPeak = 0;
    }
    if (!plan.cgroupLimits.empty()) {
        std::erase_if(limits, [peak](double each) { return each > farthestLimit * peak; });
    }
    drawing.top = neededTop(firstMetric(plan), peak, pooledPeak, limits.empty() ? 0 : std::ranges::max(limits));
    if (const double lowest = lowestOf(drawing.curves); lowest < 0) {
        // Zero is at the top or in the middle, so that it lies on a grid line.
        drawing.depth = roundCeiling(std::max(-lowest, peak), firstMetric(plan).unit);
        drawing.top = peak > 0 ? drawing.depth : 0;
    }
    return drawing;
}

std::vector<LegendRow> ChartLines::legend(const TrackPlan& plan, double top) const
{
    const Snapshot& snapshot = *axis_.snapshot();
    std::vector<LegendRow> rows;
    std::vector<LegendRow> cgroups;
    for (const auto& [line, color] : named_) {
        const bool ofCgroup = !plan.cgroupLimits.empty() && line.style == Line::Style::Limit;
        (ofCgroup ? cgroups : rows).push_back(legendRow(plan, line, color, snapshot, axis_.instant()));
        if (open_ && baseline_.covers(line)) {
            rows.push_back(baseline_.legendRowOf(line, color));
        }
    }
    for (const Pool& pool : others_) {
        rows.push_back(pooledRow(pool, snapshot, axis_.instant(), top));
    }
    rows.insert(rows.end(), cgroups.begin(), cgroups.end());
    if (open_ && !named_.empty()) {
        if (auto rest = unattributedRow(plan, named_.front().color, snapshot, axis_.instant())) {
            rows.push_back(std::move(*rest));
        }
    }
    return rows;
}

} // namespace loadline::ui

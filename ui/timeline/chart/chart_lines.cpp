#include "ui/timeline/chart/chart_lines.h"

#include "core/model/foreign_metrics.h"
#include "ui/models/tracks/quantities.h"
#include "ui/theme/theme.h"
#include "ui/timeline/chart/baseline_overlay.h"

#include <algorithm>
#include <cmath>
#include <span>

namespace loadline::ui {
namespace {

constexpr std::size_t minRows = 3;
constexpr std::size_t commonRows = 5; ///< Process lines get what the others leave of these, if that will do.
constexpr std::size_t maxAutomaticRows = 8;
constexpr std::size_t maxSelectedRows = 2 * ProcessColors::count;
constexpr std::size_t maxCgroupLimits = 2;
/// A cgroup's limit further above the lines than this would flatten them, and is only in the legend.
constexpr double maxLimitRatio = 4;
/// A pool further above the named lines than this would flatten them, and runs off the scale.
constexpr double maxPoolRatio = 2.5;
/// Shares that were sampled apart add up to a little more than their whole.
constexpr double sumTolerance = 1.05;

constexpr double hysteresis = 1.25;      ///< The bonus of a line that is named already.
constexpr double shortLivedBelow = 0.2;  ///< Of the recorded time in view.
constexpr double negligibleBelow = 0.05; ///< Of the highest peak.
constexpr double spikeFrom = 1.5;        ///< Times the peak of the owner that it displaces.
constexpr double endedWeight = 0.5;
constexpr std::chrono::seconds settledAfter{3};

/// A process, its tree, a thread or a part, with its lines in view.
struct Owner {
    std::vector<const Line*> lines;
    double area = 0;
    double peak = 0;         ///< Without its children.
    bool shortLived = false; ///< It came and went within a small part of the view.
};

/// The seconds for which a line's mean counts. One that goes on counts as if it had filled the view, or a restarted job
/// would be pooled until it had run for as long as the old one.
double weightOf(const Summary& summary, bool ended, double secondsInView)
{
    if (ended) {
        return toSeconds(summary.covered) * endedWeight;
    }
    return summary.covered >= settledAfter ? secondsInView : toSeconds(summary.covered);
}

std::vector<Owner> ownersInView(const std::vector<Line>& lines, const Snapshot& snapshot, TimeRange visible,
                                const std::vector<SeriesId>& namedBefore)
{
    const TimeRange extent = snapshot.extent();
    const double seconds = toSeconds(std::min(visible.to, extent.to) - std::max(visible.from, extent.from));
    std::vector<Owner> owners;
    for (const Line& line : lines) {
        const SeriesInfo& series = *line.series;
        const auto exit = snapshot.directory()->exitTime(series.subject.process, series.subject.thread);
        const auto lifetime = exit && *exit < visible.from ? std::nullopt : snapshot.lifetime(series.id);
        if (!lifetime || lifetime->from > visible.to ||
            (lifetime->to < visible.from && !snapshot.at(series.id, visible.from))) {
            continue;
        }
        const bool exited = exit && *exit <= visible.to;
        if (owners.empty() || !sameOwner(*owners.back().lines.front()->series, series)) {
            owners.push_back({.shortLived = exited});
        }
        Owner& owner = owners.back();
        owner.lines.push_back(&line);
        if (const Summary summary = snapshot.statistics(series.id, visible); summary.count > 0) {
            const double bonus = std::ranges::count(namedBefore, series.id) > 0 ? hysteresis : 1;
            // A process that is not watched has no recorded exit: its series just stops.
            const bool ended = exited || lifetime->to + settledAfter < std::min(visible.to, extent.to);
            owner.area += std::abs(summary.mean) * weightOf(summary, ended, seconds) * bonus;
            owner.peak = std::max(owner.peak, isOfTree(*series.metric) ? 0 : summary.maximum * bonus);
            owner.shortLived = owner.shortLived && toSeconds(summary.covered) < shortLivedBelow * seconds;
        }
    }
    return owners;
}

/// By area, the short-lived and the idle last. The owner of a spike comes second, even if short-lived.
void rank(std::vector<Owner>& owners)
{
    std::ranges::sort(owners, {}, [](const Owner& owner) {
        return std::tuple(owner.shortLived || owner.area == 0, -owner.area, owner.shortLived, owner.lines.front());
    });
    if (owners.size() > 2) {
        const auto second = owners.begin() + 1;
        const auto highest = std::ranges::max_element(second, owners.end(), {}, &Owner::peak);
        if (highest->peak > spikeFrom * second->peak) {
            std::rotate(second, highest, highest + 1);
        }
    }
}

std::vector<const Line*> linesOf(std::span<const Owner> owners)
{
    std::vector<const Line*> lines;
    for (const Owner& owner : owners) {
        lines.insert(lines.end(), owner.lines.begin(), owner.lines.end());
    }
    std::ranges::sort(lines);
    return lines;
}

/// How many of the ranked `owners` get rows of their own.
std::size_t countNamed(std::span<const Owner> owners, std::size_t rows)
{
    const double highest = owners.empty() ? 0 : std::ranges::max_element(owners, {}, &Owner::peak)->peak;
    std::size_t significant = owners.size();
    while (significant > 1 && owners[significant - 1].shortLived &&
           owners[significant - 1].peak < negligibleBelow * highest) {
        --significant;
    }
    const std::vector<const Line*> lines = linesOf(owners);
    if (lines.size() <= rows && owners.size() <= std::min(significant + 1, ProcessColors::count)) {
        return owners.size();
    }
    std::size_t used = poolsOf(lines).size() + owners.front().lines.size();
    std::size_t named = 1;
    while (named < std::min(significant, ProcessColors::count - 1) && used + owners[named].lines.size() <= rows) {
        used += owners[named++].lines.size();
    }
    return named;
}

/// Which of a track's process lines are drawn, so that it stays readable with hundreds of them.
struct LineChoice {
    std::vector<Line> named; ///< In colour: all lines of the processes that matter most in view, in the plan's order.
    std::vector<Pool> pools; ///< In grey: the rest of those in view.
};

/// Chooses for a legend of `rows`, but names one process at least. The lines in `namedBefore` are favoured, so that
/// near equals do not keep trading places.
LineChoice chooseLines(const std::vector<Line>& lines, const Snapshot& snapshot, TimeRange visible, std::size_t rows,
                       const std::vector<SeriesId>& namedBefore)
{
    std::vector<Owner> owners = ownersInView(lines, snapshot, visible, namedBefore);
    rank(owners);
    const std::size_t named = countNamed(owners, rows);
    LineChoice choice{.pools = poolsOf(linesOf(std::span(owners).subspan(named)))};
    for (const Line* line : linesOf(std::span(owners).first(named))) {
        choice.named.push_back(*line);
    }
    return choice;
}

/// The rows that any one process and the pools need.
std::size_t minProcessRows(const std::vector<Line>& lines)
{
    std::vector<const Line*> all;
    std::size_t most = 0;
    std::size_t run = 0;
    for (const Line& line : lines) {
        run = !all.empty() && sameOwner(*all.back()->series, *line.series) ? run + 1 : 1;
        most = std::max(most, run);
        all.push_back(&line);
    }
    return 2 * most + poolsOf(all).size();
}

/// The lowest of the `limits` that have a value in view, maxCgroupLimits at most.
std::vector<Line> chooseLimits(const std::vector<Line>& limits, const Snapshot& snapshot, TimeRange visible)
{
    std::vector<std::pair<double, const Line*>> inView;
    for (const Line& line : limits) {
        const SeriesId id = line.series->id;
        if (const Summary summary = snapshot.statistics(id, visible); summary.count > 0) {
            inView.emplace_back(summary.minimum, &line);
        } else if (const auto point = snapshot.at(id, visible.to); point && point->reading.value()) {
            inView.emplace_back(*point->reading.value(), &line); // The view is shorter than the series' period.
        }
    }
    std::ranges::sort(inView);
    std::vector<Line> chosen;
    for (std::size_t i = 0; i < std::min(inView.size(), maxCgroupLimits); ++i) {
        chosen.push_back(*inView[i].second);
    }
    return chosen;
}

std::size_t fixedRows(const TrackPlan& plan)
{
    return plan.machineLines.size() + (hasUnattributed(plan) ? 1 : 0);
}

/// The least round value of the metric, with a round half, that is not below `value`.
double roundCeiling(double value, const Metric& metric)
{
    if (metric.unit == Unit::Bytes) {
        value = std::max(value, 1024.0 * 1024);
        const double power = std::exp2(std::ceil(std::log2(value)));
        return value <= power * 0.75 ? power * 0.75 : power;
    }
    const bool mayBeTiny = isForeign(metric) && value > 0; // The catalogue's are noise below 1.
    value = std::max(value, metric.unit == Unit::Percent ? 100.0 : mayBeTiny ? 0.0 : 1.0);
    const double power = std::pow(10, std::floor(std::log10(value)));
    for (const double step : {1, 2, 3, 4, 6, 8}) {
        if (value <= step * power) {
            return step * power;
        }
    }
    return 10 * power;
}

/// The metric's range if it has one; else the limit while nothing exceeds it; else a round value.
double neededTop(const Metric& metric, double peak, double pooledPeak, double limit)
{
    if (metric.maximum && pooledPeak <= *metric.maximum * sumTolerance) {
        return *metric.maximum;
    }
    return limit > 0 && peak <= limit ? limit : roundCeiling(peak, metric);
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

std::size_t ChartLines::minLegendRows(const TrackPlan& plan)
{
    const std::size_t fixed = fixedRows(plan);
    const std::size_t wanted = plan.userSelected
                                   ? maxSelectedRows
                                   : std::max(commonRows - std::min(commonRows, fixed),
                                              std::min(minProcessRows(plan.processLines), maxAutomaticRows));
    return std::max(minRows, fixed + std::min(plan.processLines.size(), wanted) +
                                 std::min(plan.cgroupLimits.size(), maxCgroupLimits));
}

void ChartLines::choose(const TrackPlan& plan, std::optional<std::size_t> rows, bool warning)
{
    open_ = rows.has_value();
    named_.clear();
    pools_.clear();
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
        pools_ = std::move(choice.pools);
    }
}

std::vector<ChartLines::ColoredLine> ChartLines::colored(const std::vector<Line>& lines)
{
    const auto ownKey = [](const SeriesInfo& series) {
        const Subject& subject = series.subject;
        const bool namedValue = series.metric->userDefined;
        return subject.process && !namedValue ? subject.thread : TaskId{1, std::chrono::milliseconds(series.id)};
    };
    // One that returns to the legend may find its colour taken, and then all are reassigned.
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
    // Running processes come first, since they have tick boxes to match.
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
    for (const Pool& pool : pools_) {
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
    for (const Pool& pool : pools_) {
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
    if (peak == 0 || pooledPeak <= maxPoolRatio * peak) {
        peak = std::max(peak, pooledPeak);
    } else {
        pooledPeak = 0;
    }
    if (!plan.cgroupLimits.empty()) {
        std::erase_if(limits, [peak](double each) { return each > maxLimitRatio * peak; });
    }
    drawing.top = neededTop(firstMetric(plan), peak, pooledPeak, limits.empty() ? 0 : std::ranges::max(limits));
    if (const double lowest = lowestOf(drawing.curves); lowest < 0) {
        // Zero is at the top or in the middle, so that it lies on a grid line.
        drawing.belowZero = roundCeiling(std::max(-lowest, peak), firstMetric(plan));
        drawing.top = peak > 0 ? drawing.belowZero : 0;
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
    for (const Pool& pool : pools_) {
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

#include "ui/timeline/chart/line_choice.h"

#include "ui/theme/process_colors.h"

#include <algorithm>
#include <cmath>

namespace loadline::ui {
namespace {

constexpr double incumbentsEdge = 1.25;
constexpr double briefBelow = 0.2;       ///< Of the recorded time in view.
constexpr double negligibleBelow = 0.05; ///< Of the highest peak.
constexpr double spikeFrom = 1.5;        ///< Times the peak of the owner that it displaces.
constexpr double endedWeight = 0.5;
constexpr std::chrono::seconds settledAfter{3};

/// A process, its tree, a thread or a part, with its lines in view.
struct Owner {
    std::vector<const Line*> lines;
    double area = 0;
    double peak = 0;    ///< Without its children.
    bool brief = false; ///< It came and went within a small part of the view.
};

/// The seconds for which a line's mean counts. One that goes on counts as if it had filled the view, or a restarted job
/// would be among the others until it had run for as long as the old one.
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
            owners.push_back({.brief = exited});
        }
        Owner& owner = owners.back();
        owner.lines.push_back(&line);
        if (const Summary summary = snapshot.statistics(series.id, visible); summary.count > 0) {
            const double edge = std::ranges::count(namedBefore, series.id) > 0 ? incumbentsEdge : 1;
            // A process that is not watched has no recorded exit: its series just stops.
            const bool ended = exited || lifetime->to + settledAfter < std::min(visible.to, extent.to);
            owner.area += std::abs(summary.mean) * weightOf(summary, ended, seconds) * edge;
            owner.peak = std::max(owner.peak, isOfTree(*series.metric) ? 0 : summary.maximum * edge);
            owner.brief = owner.brief && toSeconds(summary.covered) < briefBelow * seconds;
        }
    }
    return owners;
}

/// By area, the brief and the idle last. Whoever made a spike comes second, however brief.
void rank(std::vector<Owner>& owners)
{
    std::ranges::sort(owners, {}, [](const Owner& owner) {
        return std::tuple(owner.brief || owner.area == 0, -owner.area, owner.brief, owner.lines.front());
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
    std::size_t worthy = owners.size();
    while (worthy > 1 && owners[worthy - 1].brief && owners[worthy - 1].peak < negligibleBelow * highest) {
        --worthy;
    }
    const std::vector<const Line*> lines = linesOf(owners);
    if (lines.size() <= rows && owners.size() <= std::min(worthy + 1, ProcessColors::count)) {
        return owners.size();
    }
    std::size_t used = poolsOf(lines).size() + owners.front().lines.size();
    std::size_t named = 1;
    while (named < std::min(worthy, ProcessColors::count - 1) && used + owners[named].lines.size() <= rows) {
        used += owners[named++].lines.size();
    }
    return named;
}

} // namespace

LineChoice chooseLines(const std::vector<Line>& lines, const Snapshot& snapshot, TimeRange visible, std::size_t rows,
                       const std::vector<SeriesId>& namedBefore)
{
    std::vector<Owner> owners = ownersInView(lines, snapshot, visible, namedBefore);
    rank(owners);
    const std::size_t named = countNamed(owners, rows);
    LineChoice choice{.others = poolsOf(linesOf(std::span(owners).subspan(named)))};
    for (const Line* line : linesOf(std::span(owners).first(named))) {
        choice.named.push_back(*line);
    }
    return choice;
}

std::size_t fewestRows(const std::vector<Line>& lines)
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

} // namespace loadline::ui

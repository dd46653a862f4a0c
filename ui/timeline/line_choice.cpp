#include "ui/timeline/line_choice.h"

#include <algorithm>

namespace loadline::ui {
namespace {

constexpr std::size_t mostOthers = 16;
constexpr double incumbentsEdge = 1.25;

struct Candidate {
    const Line* line;
    double area;
    double peak;
};

} // namespace

LineChoice chooseLines(const std::vector<Line>& lines, const Snapshot& snapshot, TimeRange visible, std::size_t rows,
                       const std::vector<SeriesId>& namedBefore)
{
    std::vector<Candidate> candidates;
    for (const Line& line : lines) {
        const SeriesId id = line.series->id;
        const auto lifetime = snapshot.lifetime(id);
        if (!lifetime || lifetime->to < visible.from || lifetime->from > visible.to) {
            continue;
        }
        const Summary summary = snapshot.statistics(id, visible);
        const double edge = std::ranges::find(namedBefore, id) != namedBefore.end() ? incumbentsEdge : 1;
        candidates.push_back(summary.count == 0
                                 ? Candidate{&line, 0, 0}
                                 : Candidate{&line, summary.mean * toSeconds(summary.covered) * edge, summary.maximum});
    }

    const std::size_t named = candidates.size() <= rows ? candidates.size() : std::max<std::size_t>(rows, 1) - 1;
    const auto rest = candidates.begin() + static_cast<std::ptrdiff_t>(named);
    std::ranges::sort(candidates, {}, [](const Candidate& each) { return std::pair(-each.area, each.line); });
    std::ranges::sort(candidates.begin(), rest, {}, &Candidate::line);
    std::ranges::sort(rest, candidates.end(), {},
                      [](const Candidate& each) { return std::pair(-each.peak, each.line); });

    LineChoice choice{.unnamed = candidates.size() - named};
    for (std::size_t i = 0; i < std::min(candidates.size(), named + mostOthers); ++i) {
        (i < named ? choice.named : choice.others).push_back(*candidates[i].line);
    }
    return choice;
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
    for (std::size_t i = 0; i < std::min(inView.size(), mostCgroupLimits); ++i) {
        chosen.push_back(*inView[i].second);
    }
    return chosen;
}

} // namespace loadline::ui

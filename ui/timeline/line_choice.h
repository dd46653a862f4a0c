#pragma once

#include "core/history/snapshot.h"
#include "ui/timeline/track_plan.h"

namespace loadline::ui {

/// Which of a track's process lines are drawn, so that it stays readable with hundreds of them.
struct LineChoice {
    std::vector<Line> named;  ///< In colour and in the legend: the largest in view, in the plan's order.
    std::vector<Line> others; ///< In grey: of the rest, those with the highest peaks.
    std::size_t unnamed = 0;  ///< The lines in view that are not named, drawn or not.
};

/// Chooses for a legend of `rows`, one of which counts the unnamed if there are any. The lines in `namedBefore` are
/// favoured, so that near equals do not keep trading places.
LineChoice chooseLines(const std::vector<Line>& lines, const Snapshot& snapshot, TimeRange visible, std::size_t rows,
                       const std::vector<SeriesId>& namedBefore);

inline constexpr std::size_t mostCgroupLimits = 2;
/// The lowest of the `limits` that have a value in view, mostCgroupLimits at most.
std::vector<Line> chooseLimits(const std::vector<Line>& limits, const Snapshot& snapshot, TimeRange visible);

} // namespace loadline::ui

#pragma once

#include "ui/timeline/chart/others.h"

namespace loadline::ui {

/// Which of a track's process lines are drawn, so that it stays readable with hundreds of them.
struct LineChoice {
    std::vector<Line> named;  ///< In colour: all lines of the processes that matter most in view, in the plan's order.
    std::vector<Pool> others; ///< In grey: the rest of those in view.
};

/// Chooses for a legend of `rows`, but names one process at least. The lines in `namedBefore` are favoured, so that
/// near equals do not keep trading places.
LineChoice chooseLines(const std::vector<Line>& lines, const Snapshot& snapshot, TimeRange visible, std::size_t rows,
                       const std::vector<SeriesId>& namedBefore);
/// The rows that any one process and the others need.
std::size_t fewestRows(const std::vector<Line>& lines);

inline constexpr std::size_t maxCgroupLimits = 2;
/// The lowest of the `limits` that have a value in view, maxCgroupLimits at most.
std::vector<Line> chooseLimits(const std::vector<Line>& limits, const Snapshot& snapshot, TimeRange visible);

} // namespace loadline::ui

#pragma once

#include "core/analysis/comparison/comparison.h"
#include "core/analysis/comparison/matching.h"

namespace loadline {

/// A matched series, ready to be measured over any range. It points into the directories.
struct SeriesRow {
    SeriesMatch match;
    const Metric* metric = nullptr;
    std::string owner;
    double importance = 0; ///< From 0 to 1: the job's main figures count most, and other programs' least.

    /// None if neither run recorded it in its range.
    std::optional<Difference> over(const Snapshot& a, TimeRange inA, const Snapshot& b, TimeRange inB) const;
};

/// The most important first.
std::vector<SeriesRow> seriesRows(const Directory& a, const Directory& b);

} // namespace loadline

#pragma once

#include "core/history/history.h"

#include <unordered_set>

namespace loadline {

using SeriesList = std::vector<const SeriesInfo*>;

/// Keeps a small history of the series that the growth rules read. A trend needs only the extremes, which summaries
/// keep.
class MemoryRecorder {
public:
    explicit MemoryRecorder(const Recording& recording);

    void append(const Frame& frame);
    SnapshotPtr snapshot() const { return history_.snapshot(); }

private:
    History history_;
    std::unordered_set<SeriesId> kept_;
    std::size_t keptLimit_;
};

/// What the growth rules look at.
class MemoryHistory {
public:
    MemoryHistory(SnapshotPtr snapshot, TimeRange range);

    const Snapshot& snapshot() const { return *snapshot_; }
    const Directory& directory() const { return *snapshot_->directory(); }
    TimeRange range() const { return range_; }

    /// The metric's series that are about the machine, a device or a watched process, and not about other processes.
    SeriesList series(MetricId metricId) const;
    /// Null if there is none.
    const SeriesInfo* find(MetricId metricId, const Subject& subject = {}) const;
    /// None for a null series.
    std::optional<double> valueAt(const SeriesInfo* series, Nanoseconds time) const;

    /// "`what` was not recorded", or the reason of the gap that the metric has in its place.
    std::string whyMissing(MetricId metricId, std::string_view what) const;

private:
    SnapshotPtr snapshot_;
    TimeRange range_;
    std::map<MetricId, SeriesList> byMetric_;
};

} // namespace loadline

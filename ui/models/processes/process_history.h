#pragma once

#include "core/history/snapshot.h"
#include "ui/models/processes/process_node.h"

namespace loadline::ui {

/// What the recording holds for the picker's measured columns. Only watched, GPU and top-ten processes have anything.
class ProcessHistory {
public:
    /// A snapshot that is older than the last one is ignored.
    void present(SnapshotPtr snapshot);
    const SnapshotPtr& snapshot() const { return snapshot_; } ///< Null before the first present().

    std::optional<Reading> at(TaskId process, ProcessColumn column, Nanoseconds time) const;
    std::optional<Reading> peak(TaskId process, ProcessColumn column) const;
    /// How long it was measured for; none unless it is watched, or was when it exited.
    std::optional<Nanoseconds> watchedFor(TaskId process) const;
    /// The processes that have some figure at `time`.
    std::vector<const ProcessInfo*> recordedAt(Nanoseconds time) const;

private:
    struct Series {
        ProcessColumn column;
        SeriesId id;
    };

    /// One for each device in a GPU's column.
    std::vector<SeriesId> seriesOf(TaskId process, ProcessColumn column) const;
    void indexSeries(const Directory& directory);
    std::optional<Reading> readingAt(SeriesId series, Nanoseconds time) const;

    SnapshotPtr snapshot_;
    std::map<TaskId, std::vector<Series>> series_;
    SeriesId unseen_ = 0; ///< Ids only rise, so the series from this one on are the new ones.
    std::size_t seriesCount_ = 0;
};

} // namespace loadline::ui

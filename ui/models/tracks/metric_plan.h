#pragma once

#include "ui/models/tracks/track_plan.h"

namespace loadline::ui {

/// A track for each metric whose key is `wanted`, with all its series: also those of parts, threads and processes that
/// are not watched. One with no series has no lines.
std::vector<TrackPlan> planMetrics(const std::shared_ptr<const Directory>& directory, const std::set<QString>& wanted);

TrackPlan planPinnedThreads(const std::shared_ptr<const Directory>& directory, const std::set<TaskId>& threads);
QString pinnedThreadsKey();

/// Whether the track's metrics are recorded for watched processes, and so are missing while there are none.
bool needsWatching(const TrackPlan& plan);

} // namespace loadline::ui

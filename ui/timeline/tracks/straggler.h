#pragma once

#include "core/history/snapshot.h"
#include "ui/models/tracks/track_plan.h"

namespace loadline::ui {

/// The GPUs that were in use but much less busy than the others of their model in the seconds up to `time`: for each
/// one's id, the figures that say so.
std::map<std::string, QString> findStragglers(const std::vector<TrackPlan>& plans, const Snapshot& snapshot,
                                              Nanoseconds time);

} // namespace loadline::ui

#pragma once

#include "core/history/snapshot.h"
#include "ui/models/tracks/track_plan.h"

#include <span>

namespace loadline::ui {

/// The GPUs that were in use but much less busy than the others of their model in the seconds up to `time`: for each
/// one's id, the figures that say so.
std::map<std::string, QString> findStragglers(std::span<const TrackPlan* const> plans, const Snapshot& snapshot,
                                              Nanoseconds time);

} // namespace loadline::ui

#pragma once

#include "core/history/snapshot.h"

namespace loadline::ui {

/// Snapshot::at(), unless the series' process or thread has gone by `instant`. An exit is dated by the tick that
/// notices it. Held until then, a last sample would be added to that tick's samples of the tasks that took its place.
inline std::optional<Point> pointWhileAlive(const Snapshot& snapshot, const SeriesInfo& series, Nanoseconds instant)
{
    const auto exit = snapshot.directory()->exitTime(series.subject.process, series.subject.thread);
    const auto point = exit && *exit <= instant ? std::nullopt : snapshot.at(series.id, instant);
    return exit && point && point->time < instant ? std::nullopt : point;
}

} // namespace loadline::ui

#pragma once

#include "core/model/time.h"

#include <QString>

#include <vector>

class QDateTime;

namespace loadline::ui {

/// The local clock at `time` into a recording that began at `start`.
QDateTime clockAt(WallTime start, Nanoseconds time);

/// The times within `range` at which the local clock shows a multiple of `step`, the latest first. `step` divides an
/// hour or a day, or is whole days.
std::vector<Nanoseconds> clockTicks(WallTime start, TimeRange range, Nanoseconds step);

/// The clock, as exactly as ticks `step` apart need it. The tick that begins a day has the date.
QString clockTickLabel(WallTime start, Nanoseconds time, Nanoseconds step);

/// For tooltips: "1:15.25  ·  10:16:15.250".
QString momentText(WallTime start, Nanoseconds time);

} // namespace loadline::ui

#pragma once

#include "tests/bench/window/timing.h"

namespace loadline::ui {
class TimeAxis;
}

namespace loadline::bench {

/// The peer: replots of one QCustomPlot with its default settings, as large as the window, that holds the charts'
/// series as bare lines of at most a point for each pixel column. It has no legends, fills or threads.
std::vector<Lap> timePlainPlot(const ui::TimeAxis& axis, int frames);

} // namespace loadline::bench

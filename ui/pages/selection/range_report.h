#pragma once

#include "ui/models/report.h"

namespace loadline {
class Directory;
struct RangeStatistics;
} // namespace loadline

namespace loadline::ui {

/// The key figures, the totals, the top consumers, then every series by track. A range made by rangeAt() gets one
/// value a row. `directory` numbers the GPUs. For use on any thread.
Report reportOf(const RangeStatistics& statistics, const Directory& directory);

} // namespace loadline::ui

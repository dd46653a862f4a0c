#pragma once

#include "core/analysis/comparison/comparison.h"
#include "ui/models/report.h"

namespace loadline::ui {

/// The telling differences, with a section for the whole runs and one for each phase.
Report reportOf(const Comparison& comparison);

} // namespace loadline::ui

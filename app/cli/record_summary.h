#pragma once

#include "core/analysis/running_summary.h"

namespace loadline {

/// Writes `headline` to standard error as a message, and under it the peaks and the findings.
void tellSummary(std::string_view headline, const RunningSummary& summary);

} // namespace loadline

#pragma once

#include "core/analysis/findings/finding.h"
#include "core/analysis/phases.h"
#include "core/analysis/statistics.h"

#include <span>

namespace loadline {

/// All that is said about one host.
struct HostReport {
    Statistics statistics;
    std::vector<Phase> phases;
    Findings findings;
};

/// From the first reading of any host to the last.
TimeRange timesOf(std::span<const HostReport> reports);

std::string reportText(std::span<const HostReport> reports);
std::string reportJson(std::span<const HostReport> reports);

} // namespace loadline

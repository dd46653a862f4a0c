#pragma once

#include "core/analysis/findings/scope.h"

namespace loadline {

/// A rule's answer. Empty: it was checked, and nothing stands out.
struct Verdict {
    std::vector<Finding> found; ///< findIn() fills in their ids.
    std::string unchecked;      ///< Why it could not be checked: a clause in lower case with no full stop.

    static Verdict of(Finding finding) { return {{std::move(finding)}, {}}; }
    static Verdict cannotCheck(std::string reason) { return {{}, std::move(reason)}; }
};

/// Each rule is a function in a file of its own, with one line in finding.cpp's list.
using Rule = Verdict(const Scope& scope);

Rule gpuStarved;
Rule gpuImbalance;
Rule gpuThrottled;
Rule gpuMemoryGrowth;
Rule gpuMemoryPressure;
Rule gpuBound;
Rule dramBound;

Rule cpuQuota;
Rule cpuContention;
Rule ioBound;
Rule singleThreadBound;
Rule memoryGrowth;

} // namespace loadline

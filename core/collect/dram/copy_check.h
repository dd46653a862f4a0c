#pragma once

#include "core/collect/dram/bandwidth.h"
#include "core/model/metric.h"

#include <vector>

namespace loadline {

/// What the counters saw of a copy, and what they should have seen. In bytes a second.
struct TrafficCheck {
    MetricId metric;
    double counted = 0; ///< During the copy.
    double idle = 0;    ///< Just before it, which is taken for other programs' traffic.
    double least = 0;   ///< What the copy itself causes, at least and at most.
    double most = 0;
    bool agrees = false;
};

struct CopyCheck {
    enum class Verdict : std::uint8_t { Agree, Disagree, Inconclusive, Unchecked };

    Verdict verdict = Verdict::Unchecked;
    std::string detail;
    std::vector<TrafficCheck> traffic;
};

std::string_view nameOf(CopyCheck::Verdict verdict);

/// `copyRate` is the bytes copied a second. A source that cannot split reads from writes is judged by its total.
CopyCheck checkCounters(double copyRate, bool beyondCache, const Bandwidth& idle, const Bandwidth& busy);

} // namespace loadline

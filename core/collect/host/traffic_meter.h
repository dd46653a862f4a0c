#pragma once

#include "core/collect/batch.h"
#include "core/collect/host/kernel_counter.h"

#include <array>
#include <map>

namespace loadline {

/// The counters of one interface or port.
struct LinkCounts {
    std::string name;
    std::array<Count, 2> counts; ///< Received, sent.
    Nanoseconds readAt{};
    bool inWhole = true;
};

/// The traffic of links that come and go: a series for each, and their sum.
class TrafficMeter {
public:
    /// More links than this count towards the sum only.
    static constexpr std::size_t maxParts = 32;

    TrafficMeter(MetricId received, MetricId sent, double bytesPerCount);

    /// `none` stands for the sum if no link belongs in it.
    void report(const std::vector<LinkCounts>& links, const Gap& none, Batch& batch);

private:
    struct Link {
        std::array<KernelCounter, 2> counters;
        bool hasSeries = false;
        bool inWhole = true;
    };

    /// True if a link that was part of the sum has gone.
    bool dropMissing(const std::vector<LinkCounts>& links, Batch& batch);
    void admit(const std::vector<LinkCounts>& links);

    std::array<MetricId, 2> metrics_;
    double bytesPerCount_;
    std::map<std::string, Link> links_;
};

} // namespace loadline

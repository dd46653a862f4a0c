#include "core/collect/host/traffic_meter.h"

#include <algorithm>

namespace loadline {
namespace {

constexpr Method method{"sysfs"};

/// A link that has never carried anything, such as an unplugged port, would only be a row of zeros.
bool isWorthASeries(const LinkCounts& link)
{
    return std::ranges::any_of(link.counts, [](const Count& count) { return count != Count(std::uint64_t{0}); });
}

} // namespace

TrafficMeter::TrafficMeter(MetricId received, MetricId sent, double bytesPerCount)
    : metrics_{received, sent}, bytesPerCount_(bytesPerCount)
{
}

bool TrafficMeter::dropMissing(const std::vector<LinkCounts>& links, Batch& batch)
{
    bool lost = false;
    std::erase_if(links_, [&](const auto& entry) {
        const auto& [name, link] = entry;
        if (std::ranges::find(links, name, &LinkCounts::name) != links.end()) {
            return false;
        }
        lost |= link.inWhole;
        if (link.hasSeries) {
            for (const MetricId each : metrics_) {
                batch.add(each, {.part = name}, Gap{GapReason::Unsupported, "the link has gone", {}}, method);
            }
        }
        return true;
    });
    return lost;
}

void TrafficMeter::admit(const std::vector<LinkCounts>& links)
{
    auto parts = std::ranges::count_if(links_, [](const auto& entry) { return entry.second.hasSeries; });
    for (const LinkCounts& counts : links) {
        Link& link = links_[counts.name];
        link.inWhole = counts.inWhole;
        if (!link.hasSeries && static_cast<std::size_t>(parts) < maxParts && isWorthASeries(counts)) {
            link.hasSeries = true;
            ++parts;
        }
    }
}

void TrafficMeter::report(const std::vector<LinkCounts>& links, const Gap& none, Batch& batch)
{
    const bool lost = dropMissing(links, batch);
    admit(links);
    for (std::size_t way = 0; way < metrics_.size(); ++way) {
        std::optional<double> sum;
        std::optional<Reading> missing;
        for (const LinkCounts& counts : links) {
            Link& link = links_.at(counts.name);
            const auto rate = link.counters.at(way).advanceTo(counts.counts.at(way), counts.readAt, bytesPerCount_);
            if (rate && link.hasSeries) {
                batch.add(metrics_.at(way), {.part = counts.name}, *rate, method);
            }
            if (link.inWhole && rate && rate->value()) {
                sum = sum.value_or(0) + *rate->value();
            } else if (link.inWhole) {
                missing = rate.value_or(Gap{GapReason::Partial, "the link has only just appeared", {}});
            }
        }
        const Qualifier qualifier = lost || missing ? Qualifier::LowerBound : Qualifier::None;
        batch.add(metrics_.at(way), {}, sum ? Reading(*sum, qualifier) : missing.value_or(none), method);
    }
}

} // namespace loadline

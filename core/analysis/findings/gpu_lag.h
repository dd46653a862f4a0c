#pragma once

#include <algorithm>
#include <optional>
#include <vector>

// What "behind" means, for the timeline's note and the finding alike.

namespace loadline {

/// With nothing else to go by, of two GPUs neither is the exception.
constexpr std::size_t leastGpuPeers = 3;

/// The median utilization of `peers`, if `busy`, which is one of them, is far below it.
inline std::optional<double> medianAhead(double busy, std::vector<double> peers)
{
    constexpr double busyFrom = 40;
    constexpr double behindBelow = 0.8; // Of the median.
    if (peers.size() < leastGpuPeers) {
        return std::nullopt;
    }
    std::ranges::sort(peers);
    const double median = peers[(peers.size() - 1) / 2];
    return median >= busyFrom && busy < median * behindBelow ? std::optional(median) : std::nullopt;
}

} // namespace loadline

#pragma once

#include <algorithm>
#include <optional>
#include <vector>

// What "behind" means, for the timeline's note and the finding alike.

namespace loadline {

/// With nothing else to go by, of two GPUs neither is the exception.
constexpr std::size_t minGpuPeers = 3;

inline bool isFarBehind(double busy, double other)
{
    constexpr double busyFrom = 40;
    constexpr double behindBelow = 0.8;
    return other >= busyFrom && busy < other * behindBelow;
}

/// The median utilization of `peers`, if `busy`, which is one of them, is far below it.
inline std::optional<double> medianAhead(double busy, std::vector<double> peers)
{
    if (peers.size() < minGpuPeers) {
        return std::nullopt;
    }
    std::ranges::sort(peers);
    const double median = peers[(peers.size() - 1) / 2];
    return isFarBehind(busy, median) ? std::optional(median) : std::nullopt;
}

} // namespace loadline

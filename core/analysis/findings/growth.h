#pragma once

#include "core/analysis/findings/memory_history.h"

namespace loadline {

/// The data that a growth rule needs.
constexpr std::chrono::seconds shortestGrowth{30};

struct Growth {
    TimeRange range;
    double perSecond = 0;
    double rise = 0;  ///< Over the range.
    double level = 0; ///< At its end.

    /// How long until `room` more is used up. None if that is over a year.
    std::optional<Nanoseconds> timeToFill(double room) const;
};

/// Whether the series has values for long enough within the range for steadyGrowth() to judge it.
bool longEnoughForGrowth(const MemoryHistory& memory, const SeriesInfo& series);

/// Growth by `minRise` or more at an even pace, which lasts to the end of the range or of the series. A warm-up slows
/// down, a sawtooth falls back and a step happens once, so none of them counts.
std::optional<Growth> steadyGrowth(const MemoryHistory& memory, const SeriesInfo& series, double minRise);

} // namespace loadline

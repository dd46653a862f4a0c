#pragma once

#include "core/history/snapshot.h"

namespace loadline {

/// A column of the phase table.
struct PhaseFigure {
    std::string_view id;    ///< Its key in JSON.
    std::string_view label; ///< Says so if the figure is machine-wide.
    Unit unit;
    std::string_view shortLabel; ///< Where the label is too long to head a column. Else empty.
};

/// The time from one marker to the next.
struct Phase {
    std::string name; ///< From the markers that bound it.
    TimeRange range;
    std::vector<Reading> figures; ///< One for each of phaseFigures().
};

/// The first is the duration.
std::span<const PhaseFigure> phaseFigures();

/// All markers, in order of time. A checkpoint's has the time at which it was made.
std::vector<Event> markersOf(const Snapshot& snapshot);

/// The phases within `range`, in order of time. Empty if it has no marker.
std::vector<Phase> phasesOf(const Snapshot& snapshot, TimeRange range);

} // namespace loadline

#pragma once

#include "core/analysis/phases.h"

namespace loadline {

/// Some series of one rate, added up over one phase.
struct PhaseSum {
    double integral = 0; ///< Value times seconds.
    double covered = 0;  ///< Seconds that have values, of all the series together.
    Qualifier qualifier = Qualifier::None;
    std::optional<Reading> gap; ///< One that lies in the phase.
};

/// One for each of `phases`, which are in order of time. A sample across a border is shared out by time.
std::vector<PhaseSum> sumsOver(const Snapshot& snapshot, std::span<const SeriesId> series,
                               std::span<const Phase> phases);

/// The greatest sum of the levels in each phase. One that lies between two samples gets the later, as approximate.
std::vector<std::optional<Reading>> peaksOver(const Snapshot& snapshot, std::span<const SeriesId> series,
                                              std::span<const Phase> phases);

} // namespace loadline

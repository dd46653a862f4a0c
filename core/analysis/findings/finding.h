#pragma once

#include "core/history/snapshot.h"

#include <stop_token>

namespace loadline {

/// One number that a finding rests on.
struct Evidence {
    std::string label; ///< "CPU of loader-0 (4130)"
    double value = 0;
    std::string unit;             ///< As in the catalogue.
    std::vector<SeriesId> series; ///< Where it can be seen.
};

/// What held a job back, and when.
struct Finding {
    std::string id; ///< Its rule's.
    TimeRange range;
    std::string summary; ///< One sentence.
    std::vector<Evidence> evidence;
    std::string advice;
};

/// A rule whose inputs are missing.
struct Unchecked {
    std::string id;
    std::string reason;
};

struct Findings {
    std::vector<Finding> found; ///< The most telling first.
    std::vector<Unchecked> unchecked;
};

std::size_t ruleCount();

/// Runs every rule on `range`. None if it was stopped.
std::optional<Findings> findIn(const Snapshot& snapshot, TimeRange range, const std::stop_token& stop = {});

} // namespace loadline

#pragma once

#include "core/model/frame.h"

namespace loadline {

/// One number that a finding rests on.
struct Evidence {
    std::string label; ///< "CPU of loader-0 (4130)"
    double value = 0;
    Unit unit = Unit::One;
    std::vector<SeriesId> series; ///< Where it can be seen.
};

/// What held a job back, and when.
struct Finding {
    std::string id;                ///< Its rule's.
    double share = 0;              ///< Of the run's time, in %.
    std::size_t episodes = 1;      ///< How often it held.
    TimeRange range;               ///< The longest episode.
    std::vector<TimeRange> ranges; ///< The episodes in order of time; of very many, the longest.
    std::string summary;           ///< One sentence, and another if its evidence is indirect.
    std::vector<Evidence> evidence;
    std::string advice;
};

/// "30 %", or "0.2 %" for a small share.
std::string shareText(const Finding& finding);

/// A rule whose inputs are missing.
struct Unchecked {
    std::string id;
    std::string reason;
};

struct Findings {
    TimeRange examined;
    std::vector<Finding> found; ///< The costliest first.
    std::vector<Unchecked> unchecked;
};

} // namespace loadline

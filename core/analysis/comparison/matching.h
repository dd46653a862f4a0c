#pragma once

#include "core/history/snapshot.h"

namespace loadline {

/// One quantity in two recordings. A side is empty if that run lacks it, and has several series if it was recorded
/// in several stretches.
struct SeriesMatch {
    std::vector<const SeriesInfo*> a;
    std::vector<const SeriesInfo*> b;
};

/// Every series of both directories, which must outlive the result. docs/findings.md has the rules.
std::vector<SeriesMatch> matchSeries(const Directory& a, const Directory& b);

/// A marker's text, and when each run first had it.
struct SharedMarker {
    std::string text;
    Nanoseconds a{};
    Nanoseconds b{};
};

/// In the order of `b`.
std::vector<SharedMarker> sharedMarkers(const Snapshot& a, const Snapshot& b);

} // namespace loadline

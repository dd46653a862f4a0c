#pragma once

#include "core/formats/prometheus/targets.h"

namespace loadline::prometheus {

/// The last scrape of a window, or the end of a time without any.
struct Scrape {
    enum class Outcome : std::uint8_t { Succeeded, Failed, None };

    Outcome outcome = Outcome::Succeeded;
    std::int64_t window = 0;
    Nanoseconds time{}; ///< Since the start of the windows, by Prometheus's clock.
    Nanoseconds span{}; ///< Back to the one before.
};

/// When Prometheus really took samples of `target`, in rising order. Throws Failure.
std::vector<Scrape> findScrapes(Querier& querier, const Target& target, const Windows& windows);

} // namespace loadline::prometheus

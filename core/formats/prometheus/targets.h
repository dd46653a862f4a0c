#pragma once

#include "core/formats/prometheus/range_query.h"
#include "core/model/frame.h"

namespace loadline::prometheus {

/// An exporter that Prometheus has scraped.
struct Target {
    std::string job;
    std::string instance;
    std::string nodename;
    /// Its host is the nodename; with several exporters of one name, it is followed by what tells them apart.
    Recording recording;

    /// PromQL for this exporter's series that also meet `matchers`.
    std::string selector(std::string_view matchers) const;
};

/// Those with samples in `windows`, by name. Throws Failure, also if there is none.
std::vector<Target> findTargets(const Fetch& fetch, const Windows& windows);

/// Whether a name or glob picks the host called `name`.
bool matchesHost(const std::string& pattern, const std::string& name);

/// Those that a pattern picks by name or by instance; all if there is no pattern.
/// Throws Failure for a pattern that picks none, and for more hosts than a window can take.
std::vector<Target> chooseTargets(const std::vector<Target>& targets, const std::vector<std::string>& patterns);

} // namespace loadline::prometheus

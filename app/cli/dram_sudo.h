#pragma once

#include "app/common/options.h"
#include "core/collect/collector.h"
#include "core/platform/perf/perf_event.h"

#include <stop_token>

namespace loadline {

class DramAccess;

/// Carries out --dram-sudo, before anything is measured or launched.
class DramSudo {
public:
    DramSudo();

    /// If the option was given and the kernel refuses us, runs the helper through sudo and waits for it, or for `stop`.
    /// A refusal is a warning.
    void authorise(const Options& options, const std::stop_token& stop = {}) const;

    // These use the counters that authorise() gets, before or after.
    std::vector<CollectorEntry> collectors() const;
    std::unique_ptr<Collector> dramCollector(const Machine& machine) const;
    Result<File> openCounter(const PerfEvent& event) const;

private:
    std::shared_ptr<DramAccess> access_;
};

} // namespace loadline

#pragma once

#include "core/collect/collector.h"
#include "core/platform/perf/perf_event.h"

namespace loadline {

using PerfCounterOpener = std::function<Result<File>(const PerfEvent&)>;

/// DRAM bandwidth from the memory controllers' perf counters, else from resctrl.
std::unique_ptr<Collector> makeDramCollectorWith(const Machine& machine, PerfCounterOpener opener);

} // namespace loadline

#pragma once

#include "core/collect/collector.h"
#include "core/collect/counters/counter_support.h"

namespace loadline {

/// Cycles, instructions, cache and branch events of the watched processes.
std::unique_ptr<Collector> makeCountersCollector(const Machine& machine);
std::unique_ptr<Collector> makeCountersCollectorWith(const Machine& machine, CounterCalls calls);

} // namespace loadline

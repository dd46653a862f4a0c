#pragma once

#include "core/collect/collector.h"

/// Windows' own collectors. It also has versions of those in thread_collector.h and host_collector.h.
namespace loadline {

/// The CPUs that the watched processes may run on.
std::unique_ptr<Collector> makeAffinityCollector(const Machine& machine);

// These say what Windows does not expose, and why.
std::unique_ptr<Collector> makeAbsentDram(const Machine& machine);
std::unique_ptr<Collector> makeAbsentCounters(const Machine& machine);
std::unique_ptr<Collector> makeAbsentDrm(const Machine& machine);
std::unique_ptr<Collector> makeAbsentPss(const Machine& machine);

} // namespace loadline

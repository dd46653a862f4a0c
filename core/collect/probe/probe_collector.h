#pragma once

#include "core/collect/collector.h"

namespace loadline {

/// The `probe` source: what watched programs tell of themselves through core/sdk. It must run within the tick, so that
/// a process's last counts are in the frame of its exit. Its times count from boot.
std::unique_ptr<Collector> makeProbeCollector(const Machine& machine);

} // namespace loadline

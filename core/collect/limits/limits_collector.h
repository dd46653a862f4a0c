#pragma once

#include "core/collect/collector.h"

namespace loadline {

/// The `limits` source: affinity, cgroup quotas and memory limits, and out-of-memory kills. It keeps its own pace, but
/// must see every tick, so that a kill is in the frame in which its victim ends.
std::unique_ptr<Collector> makeLimitsCollector(const Machine& machine);

} // namespace loadline

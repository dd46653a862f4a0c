#pragma once

#include "core/collect/dram/dram_counter.h"

namespace loadline {

/// The memory-controller counters of the first platform in dramPlatforms() that fits, on every socket.
std::vector<DramCounter> findImcCounters(const FileRoot& root);

} // namespace loadline

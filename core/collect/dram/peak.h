#pragma once

#include "core/collect/dram/memory_modules.h"
#include "core/model/reading.h"

#include <span>

namespace loadline {

/// Bytes a second: transfer rate times data width, over the populated channels.
Reading estimatePeak(std::span<const MemoryModule> modules);

} // namespace loadline

#pragma once

#include "core/analysis/findings/gpu_jobs.h"

namespace loadline {

/// The memory that a GPU's programs allocate from.
struct GpuMemoryPool {
    bool ofHost = false; ///< An integrated GPU's, which is system memory.
    Profile size;
    Profile room; ///< What can still be allocated.
    SeriesList used;
};

GpuMemoryPool memoryPoolOf(const Scope& scope, const JobGpu& gpu);

} // namespace loadline

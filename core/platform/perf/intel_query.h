#pragma once

#include "core/platform/files/files.h"

namespace loadline {

/// The bytes of `struct drm_i915_query_memory_regions`, from an open render node of i915.
Result<std::string> queryI915MemoryRegions(const File& node);
/// The bytes of `struct drm_xe_query_mem_regions`, from an open render node of xe.
Result<std::string> queryXeMemoryRegions(const File& node);

} // namespace loadline

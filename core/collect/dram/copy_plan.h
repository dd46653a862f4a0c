#pragma once

#include "core/platform/files/files.h"

namespace loadline {

/// How large a streaming copy must be to reach DRAM, within what the machine can spare.
struct CopyPlan {
    std::uint64_t bufferBytes = 0; ///< Of each of the two buffers.
    std::uint64_t cacheBytes = 0;  ///< All last-level caches together; 0 if sysfs does not say.

    /// False if a part of the copy may be served from the cache.
    bool beyondCache() const;
};

CopyPlan planCopy(const FileRoot& root);

} // namespace loadline

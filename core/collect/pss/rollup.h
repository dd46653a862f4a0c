#pragma once

#include "core/collect/collector.h"

namespace loadline {

/// A process's proportional set size, in bytes.
struct Rollup {
    Reading all;
    Reading anonymous;
};

Gap noRollupGap();

/// Walks the process's page tables, which takes long and can block. None if the process is exiting or has gone.
std::optional<Rollup> readRollup(const FileRoot& root, const WatchedProcess& process);

} // namespace loadline

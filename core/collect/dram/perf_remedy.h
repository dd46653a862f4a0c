#pragma once

#include "core/model/reading.h"
#include "core/platform/files/files.h"

namespace loadline {

/// Why the kernel refuses machine-wide perf events, and what would work with this kernel at its present
/// `perf_event_paranoid` level.
Gap machineWidePerfDenied(const FileRoot& root);

} // namespace loadline

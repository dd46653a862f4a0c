#pragma once

#include "core/model/reading.h"
#include "core/platform/files/files.h"

namespace loadline {

/// Why this machine shows no usable memory-controller counters, and what might bring them.
Gap explainMissingCounters(const FileRoot& root);

} // namespace loadline

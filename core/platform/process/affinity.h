#pragma once

#include "core/model/entities.h"
#include "core/platform/system/result.h"

#include <vector>

namespace loadline {

/// The CPUs that a thread of our PID namespace may run on: CPU n is bit n % 64 of word n / 64.
Result<std::vector<std::uint64_t>> threadAffinity(Pid thread);

} // namespace loadline

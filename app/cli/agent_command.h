#pragma once

#include "core/platform/system/machine.h"

namespace loadline {

/// `loadline-cli agent`: requests on standard input, frames on standard output. Returns the exit status.
int runAgent(const Machine& machine);

} // namespace loadline

#pragma once

#include "core/platform/files/files.h"
#include "core/platform/system/clock.h"

namespace loadline {

/// The machine being measured. Collectors keep a copy, because one stuck in a driver outlives its sampler.
struct Machine {
    FileRoot root;
    std::shared_ptr<const Clock> clock = systemClock();
};

} // namespace loadline

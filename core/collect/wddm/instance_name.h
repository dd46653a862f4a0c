#pragma once

#include "core/model/entities.h"
#include "core/platform/perf/gpu_adapters.h"

#include <optional>

namespace loadline::wddm {

/// What the name of a GPU counter's instance says. Microsoft does not document it; the three forms are
///     luid_0x00000000_0x0000F814_phys_0
///     pid_10472_luid_0x00000000_0x0000F814_phys_0
///     pid_10472_luid_0x00000000_0x0000F814_phys_0_eng_3_engtype_VideoDecode
struct InstanceName {
    Pid pid = 0; ///< 0 for the whole adapter.
    Luid luid = 0;
    unsigned physical = 0; ///< Among linked GPUs, which share a LUID.
    std::optional<unsigned> engine;
    std::string engineType; ///< In lower case, as the driver names it. Several engines can have one type.

    auto operator<=>(const InstanceName&) const = default;
};

std::optional<InstanceName> parseInstanceName(std::string_view text);

} // namespace loadline::wddm

#include "core/model/source.h"

#include <array>

namespace loadline {

std::span<const std::string_view> optionalSources()
{
    static constexpr auto ids = std::to_array<std::string_view>({
        "thread",
        "host",
        "limits",
        "pss",
        "nvidia",
        "drm",
        "gpu-process",
        "dram",
        "counters",
        "probe",
    });
    return ids;
}

} // namespace loadline

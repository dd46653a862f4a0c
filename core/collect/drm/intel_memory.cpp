#include "core/collect/drm/intel_memory.h"

#include "core/platform/perf/intel_query.h"

#include <algorithm>
#include <array>
#include <cstring>

namespace loadline {
namespace {

/// drm_i915_memory_region_info and drm_xe_mem_region agree in all that is read here.
struct Region {
    std::uint16_t memoryClass;
    std::uint16_t instance;
    std::uint32_t unused;
    std::uint64_t size;
    std::uint64_t freeOrUsed; ///< Free on i915, used on xe.
    std::array<std::uint64_t, 8> rest;
};
static_assert(sizeof(Region) == 88);

constexpr std::uint16_t deviceClass = 1;

} // namespace

std::optional<IntelVram> parseIntelRegions(std::string_view driver, std::string_view answer)
{
    const bool xe = driver == "xe";
    const std::size_t header = xe ? 8 : 16;
    std::uint32_t count = 0;
    if (answer.size() < header) {
        return std::nullopt;
    }
    std::memcpy(&count, answer.data(), sizeof count);
    if ((answer.size() - header) / sizeof(Region) < count) {
        return std::nullopt;
    }
    double total = 0;
    double used = 0;
    for (std::size_t index = 0; index < count; ++index) {
        Region region{};
        std::memcpy(&region, answer.data() + header + index * sizeof region, sizeof region);
        if (region.memoryClass == deviceClass) {
            const std::uint64_t figure = std::min(region.freeOrUsed, region.size);
            total += static_cast<double>(region.size);
            used += static_cast<double>(xe ? figure : region.size - figure);
        }
    }
    // The driver's own buffers are always there, so 0 is its way of refusing.
    return total > 0 ? std::optional(IntelVram{total, used > 0 ? std::optional(used) : std::nullopt}) : std::nullopt;
}

std::optional<IntelVram> IntelMemory::read(const FileRoot& root, const DrmDevice& device)
{
    if (!node_) {
        node_ = root.open("/dev/dri/" + device.node("renderD")).valueOr({});
    }
    if (!*node_) {
        return std::nullopt;
    }
    const auto answer = device.info.driver == "xe" ? queryXeMemoryRegions(*node_) : queryI915MemoryRegions(*node_);
    return answer ? parseIntelRegions(device.info.driver, *answer) : std::nullopt;
}

} // namespace loadline

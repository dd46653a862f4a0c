#include "core/platform/perf/intel_query.h"

#include "core/platform/system/interceptor.h"

#include <array>

#include <sys/ioctl.h>

// The layouts are those of the kernel's i915_drm.h and xe_drm.h, which older distributions do not ship.
// Both drivers first say how long the answer is, and then fill a zeroed buffer of that length.
namespace loadline {
namespace {

constexpr unsigned drmCommandBase = 0x40;

struct I915QueryItem {
    std::uint64_t id = 4;    ///< DRM_I915_QUERY_MEMORY_REGIONS
    std::int32_t length = 0; ///< Comes back as a negated errno if this item failed.
    std::uint32_t flags = 0;
    std::uint64_t data = 0;
};

struct I915Query {
    std::uint32_t count = 1;
    std::uint32_t flags = 0;
    std::uint64_t items = 0;
};

struct XeQuery {
    std::uint64_t extensions = 0;
    std::uint32_t id = 1; ///< DRM_XE_DEVICE_QUERY_MEM_REGIONS
    std::uint32_t size = 0;
    std::uint64_t data = 0;
    std::array<std::uint64_t, 2> reserved{};
};

std::error_code ask(const File& node, I915QueryItem& item)
{
    I915Query query{.items = reinterpret_cast<std::uintptr_t>(&item)};
    if (ioctl(node.descriptor(), _IOWR('d', drmCommandBase + 0x39, I915Query), &query) != 0) {
        return lastError();
    }
    return item.length < 0 ? std::error_code(-item.length, std::generic_category()) : std::error_code();
}

std::error_code ask(const File& node, XeQuery& query)
{
    return ioctl(node.descriptor(), _IOWR('d', drmCommandBase, XeQuery), &query) != 0 ? lastError() : std::error_code();
}

template <typename Query, typename Length>
Result<std::string> fetch(const File& node, Length Query::* length)
{
    if (const Interception<Interceptor> interceptor{}) {
        return interceptor->textOf("ioctl", node, [&] { return fetch(node, length); });
    }
    Query query;
    if (const std::error_code error = ask(node, query)) {
        return error;
    }
    std::string answer(static_cast<std::size_t>(query.*length), '\0');
    query.data = reinterpret_cast<std::uintptr_t>(answer.data());
    if (const std::error_code error = ask(node, query)) {
        return error;
    }
    return answer;
}

} // namespace

Result<std::string> queryI915MemoryRegions(const File& node)
{
    return fetch(node, &I915QueryItem::length);
}

Result<std::string> queryXeMemoryRegions(const File& node)
{
    return fetch(node, &XeQuery::size);
}

} // namespace loadline

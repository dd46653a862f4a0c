#include "core/analysis/findings/gpu_memory_pool.h"

#include <algorithm>

namespace loadline {
namespace {

constexpr double largestCarveOut = 4.0 * (1 << 30);

/// An APU calls a small piece of system memory VRAM, fills it as a matter of course, and goes on in GTT at no cost.
/// amdgpu does not say that it is one, but gives a memory clock and memory activity only for cards.
bool hasCarveOut(const Scope& scope, const JobGpu& gpu, const Profile& size)
{
    return scope.find("gpu.memory.system.total", gpu.subject()) != nullptr && hasValues(size) &&
           std::ranges::max(size) <= largestCarveOut &&
           !hasValues(scope.means(scope.find("gpu.clock", gpu.subject("memory")))) &&
           !hasValues(scope.means(scope.find("gpu.memory.activity", gpu.subject())));
}

} // namespace

GpuMemoryPool memoryPoolOf(const Scope& scope, const JobGpu& gpu)
{
    const auto series = [&](std::string_view id) { return scope.find(id, gpu.subject()); };
    GpuMemoryPool pool{.ofHost = gpu.device->sharedMemory};
    const SeriesInfo* usedSeries = series("gpu.memory.used");
    pool.size = scope.means(series("gpu.memory.total"));
    pool.room = scope.means(series("gpu.memory.free"));
    if (hasCarveOut(scope, gpu, pool.size)) {
        usedSeries = series("gpu.memory.system.used");
        pool.ofHost = true;
        pool.size = scope.means(series("gpu.memory.system.total"));
    }
    const Profile used = scope.means(usedSeries);
    for (std::size_t window = 0; window < used.size(); ++window) {
        // The driver's own figure comes first: it allows for its reserve, and for the host's use of a shared pool.
        if (!pool.room[window] && used[window] && pool.size[window]) {
            pool.room[window] = std::max(*pool.size[window] - *used[window], 0.0);
        }
    }
    if (usedSeries != nullptr) {
        pool.used.push_back(usedSeries);
    }
    return pool;
}

} // namespace loadline

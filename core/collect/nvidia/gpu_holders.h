#pragma once

#include "core/collect/nvidia/nvml_queries.h"
#include "core/platform/files/files.h"

#include <set>

/// Which GPUs a process may be using, by what it holds open. It stands in where the driver's lists do not say.
namespace loadline::nvidia {

struct GpuHolder {
    ProcessInfo process;
    std::set<std::string> gpus; ///< By DeviceInfo::id. CUDA opens every GPU, so CUDA_VISIBLE_DEVICES narrows these.
    bool usesCuda = false;      ///< A monitor holds the GPUs open too, but not CUDA's memory driver.
};

/// Every such process but Loadline and the forks that only inherited the files, as a data loader's workers do.
/// It reads all descriptors of all processes, so call it seldom.
std::vector<GpuHolder> findGpuHolders(const FileRoot& root, const std::vector<const nvml::Device*>& devices);

/// True if the process has any of the driver's device files open.
bool holdsGpuOpen(const FileRoot& root, Pid pid);

} // namespace loadline::nvidia

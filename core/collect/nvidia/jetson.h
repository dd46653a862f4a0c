#pragma once

#include "core/model/reading.h"
#include "core/platform/files/files.h"

/// Up to Orin, a Jetson's GPU has another kernel driver, nvgpu. NVML is absent there, or reports no load.
namespace loadline::nvidia {

struct JetsonGpu {
    DeviceInfo info; ///< For where NVML does not list it.
    std::string loadFile;
};

std::optional<JetsonGpu> findJetsonGpu(const FileRoot& root);

/// In percent. A GPU that is powered down reads 0, and stays down.
Reading readJetsonLoad(const FileRoot& root, const std::string& loadFile);

} // namespace loadline::nvidia

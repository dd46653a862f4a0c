#pragma once

#include "core/collect/wddm/shared_gpus.h"

namespace loadline {

/// The `gpu-process` source on Windows, from the GPU performance counters. It also measures the GPUs that NVML does
/// not. Its calls can block.
std::unique_ptr<Collector> makeWddmCollector(const Machine& machine, std::shared_ptr<wddm::SharedGpus> shared);

} // namespace loadline

#pragma once

#include "core/collect/nvidia/nvml_abi.h"
#include "tests/support/fake_nvml/scenario.h"

#include <atomic>
#include <functional>

/// What every export does before it answers: logging, delays, injected errors and finding the GPU.
namespace loadline::test::fake_nvml {

inline constexpr std::size_t maxGpus = 64;
inline constexpr unsigned maxInstances = 7;
inline constexpr const char* stubBanner = "!!!!\nWARNING:\n\nThis is a stub library, made only for linking.\n!!!!\n";
inline std::atomic<int> initCount = 0;

nvml::Handle handleAt(std::size_t index);
nvml::Handle instanceHandle(nvml::Handle parent, unsigned slot);
/// True for a GPU in MIG mode and for its instances.
bool isPartitioned(nvml::Handle handle, const Gpu& gpu);

nvml::Status onLibrary(const char* function, const std::string& logged,
                       const std::function<nvml::Status(const State&)>& answer);
nvml::Status onGpu(const char* function, nvml::Handle handle,
                   const std::function<nvml::Status(const State&, const Gpu&)>& answer);

} // namespace loadline::test::fake_nvml

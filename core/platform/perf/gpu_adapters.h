#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace loadline {

/// Windows' id for an adapter, which lasts until its driver restarts.
using Luid = std::uint64_t;

/// A GPU or NPU that Windows' graphics kernel schedules. An NVIDIA GPU in TCC mode is none.
struct GpuAdapter {
    Luid luid = 0;
    std::string instance; ///< Plug and Play's name for it: "PCI\VEN_10DE&DEV_2684&…"
    std::string name;
    std::string driver;     ///< "amdkmdag"
    std::string pciAddress; ///< "0000:03:00.0"; empty on another bus.

    bool isNvidia() const { return instance.starts_with("PCI\\VEN_10DE"); }
};

/// Windows only. It asks Plug and Play and opens no adapter, so it wakes none.
std::vector<GpuAdapter> findGpuAdapters();

} // namespace loadline

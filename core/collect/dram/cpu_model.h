#pragma once

#include "core/platform/files/files.h"

namespace loadline {

/// The first processor of /proc/cpuinfo. Off x86 it stays empty.
struct CpuModel {
    enum class Vendor : std::uint8_t { Other, Intel, Amd };

    Vendor vendor = Vendor::Other;
    int family = 0;
    int model = 0;
    std::string name;
    bool underHypervisor = false;
    bool monitorsBandwidth = false; ///< It has the counters that resctrl shows.
};

CpuModel readCpuModel(const FileRoot& root);

} // namespace loadline

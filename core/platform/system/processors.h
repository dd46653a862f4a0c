#pragma once

#include "core/model/frame.h"
#include "core/platform/system/result.h"

/// The machine, as Windows shows it.
namespace loadline {

struct ProcessorLayout {
    std::vector<std::uint64_t> groups; ///< The active CPUs of each processor group, as a mask.
    Topology topology;
};

Result<ProcessorLayout> readProcessorLayout();

struct ProcessorTimes {
    Nanoseconds busy{};
    Nanoseconds idle{};
};

/// Of every active CPU, one group after the other.
Result<std::vector<ProcessorTimes>> readProcessorTimes();

/// In bytes.
struct PhysicalMemory {
    std::uint64_t total = 0;
    std::uint64_t available = 0;
};

Result<PhysicalMemory> readPhysicalMemory();

/// "Windows 10.0.22631"
std::string windowsVersion();

} // namespace loadline

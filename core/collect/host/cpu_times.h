#pragma once

#include "core/model/reading.h"

#include <map>

namespace loadline {

/// One line of /proc/stat, in clock ticks.
struct CpuTimes {
    std::uint64_t busy = 0;
    std::uint64_t idle = 0; ///< With the time that waited for a disk or was taken by the hypervisor.
    std::optional<std::uint64_t> stolen;
};

struct MachineTimes {
    CpuTimes whole;
    int cpus = 0;                  ///< Online, logical.
    std::map<int, CpuTimes> cores; ///< By number, if they were asked for.
};

std::optional<MachineTimes> parseCpuTimes(std::string_view procStat, bool withCores = false);

/// Percent, or a gap if no time was counted or the counters fell.
Reading busyShare(const CpuTimes& before, const CpuTimes& after);
Reading stolenShare(const CpuTimes& before, const CpuTimes& after);

} // namespace loadline

#pragma once

#include "core/analysis/range_statistics.h"

namespace loadline {

/// A rate added up over a range: joules of a GPU's power, or bytes of a bandwidth.
struct RangeTotal {
    const Metric* metric = nullptr;
    std::string device; ///< Empty for a sum over devices or processes, or for the machine.
    Reading amount;     ///< A lower bound if a part of the range has no values; a gap if all of it has none.
};

/// Each GPU's energy, that of all of them, and the bytes moved, in the catalogue's order. Nothing is counted twice:
/// sockets and interfaces are left to the machine's series, and the disk is that of all watched trees.
std::vector<RangeTotal> totalsOf(const RangeStatistics& statistics);

enum class Ranking : std::uint8_t {
    Cpu,          ///< By CPU time, so that a short burst does not outrank steady work.
    PeakMemory,   ///< Resident.
    MemoryGrowth, ///< By Growth::rise.
    Gpu,          ///< By busy time, with an entry for each GPU that a process uses.
    GpuMemory,    ///< By peak, likewise.
    ThreadCpu,
};

/// The first `count` processes or threads, without those whose figure is zero or missing.
std::vector<const RangeSeries*> topConsumers(const RangeStatistics& statistics, Ranking ranking, std::size_t count);

} // namespace loadline

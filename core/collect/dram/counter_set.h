#pragma once

#include "core/collect/dram/bandwidth.h"
#include "core/collect/dram/dram_collector.h"

namespace loadline {

/// The machine's memory-controller counters, their descriptors and their last two readings.
class CounterSet {
public:
    /// Opens `wanted` and takes new baselines. A working counter that cannot be opened again keeps its descriptor.
    /// Returns why some did not open; a denial goes before other errors.
    std::error_code open(std::vector<DramCounter> wanted, const PerfCounterOpener& opener);
    void read();

    std::span<const DramCounter> counters() const { return counters_; }
    std::span<const CounterInterval> intervals() const { return intervals_; }
    std::size_t openCount() const;
    /// Whether an open counter could not be read or its time stood still, as when its CPU has gone offline.
    bool stalled() const { return stalled_; }

private:
    std::optional<std::size_t> findWorking(const DramCounter& counter, std::size_t nth) const;
    bool works(std::size_t index) const;

    // These three run in parallel.
    std::vector<DramCounter> counters_;
    std::vector<File> files_;
    std::vector<CounterInterval> intervals_;
    bool stalled_ = false;
};

} // namespace loadline

#pragma once

#include "core/model/reading.h"
#include "core/platform/perf/perf_event.h"

namespace loadline {

enum class Traffic : std::uint8_t { Read, Write, Both };

/// What holds for all counters of one kind.
struct DramSource {
    std::string_view name = "uncore_imc"; ///< A literal, which becomes the series' method.
    Qualifier qualifier = Qualifier::None;
    /// Bytes a second, far above what one counter can really see. The fastest channel today moves about 70 GB/s.
    double ceiling = 500e9;
    bool saturates = false; ///< The count sticks at 2^48 - 1 instead of wrapping.
    int maxChannels = 0;    ///< Of 64 bits, on one socket. 0 if the kind does not tell.
};

/// One of the counters that together see all of the machine's DRAM traffic.
struct DramCounter {
    std::string name; ///< "uncore_imc_0/cas_count_read"
    Traffic traffic = Traffic::Read;
    std::optional<int> socket;      ///< None if sysfs does not say where it counts.
    std::optional<PerfEvent> event; ///< None if sysfs does not describe it fully. It still counts against coverage.
    double bytesPerCount = 0;
    DramSource source;
    std::string channel; ///< Shared by the counters of one channel. Empty if it counts several.
};

} // namespace loadline

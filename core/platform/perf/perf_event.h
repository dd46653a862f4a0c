#pragma once

#include "core/platform/files/files.h"

#include <array>

namespace loadline {

/// `config`, `config1` and `config2` of perf_event_attr.
using PerfConfig = std::array<std::uint64_t, 3>;

/// An event to count on one CPU, whatever runs there.
struct PerfEvent {
    std::uint32_t type = 0;
    PerfConfig config{};
    int cpu = 0;

    bool operator==(const PerfEvent&) const = default;
};

/// Running totals since the counter was opened.
struct PerfCount {
    std::uint64_t count = 0;
    Nanoseconds enabled{};
    Nanoseconds running{}; ///< Less than `enabled` if the event had to take turns with others.
};

/// The counter starts at once.
Result<File> openPerfCounter(const PerfEvent& event);
Result<PerfCount> readPerfCounter(const File& counter);

} // namespace loadline

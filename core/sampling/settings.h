#pragma once

#include "core/model/source_options.h"
#include "core/model/watch_list.h"

namespace loadline {

inline constexpr Nanoseconds shortestInterval = std::chrono::milliseconds(10);
inline constexpr Nanoseconds defaultInterval = std::chrono::milliseconds(250);
inline constexpr Nanoseconds longestInterval = std::chrono::hours(1);

/// Everything that steers a sampler. A plain value: to change any part, send it a changed copy.
struct Settings {
    WatchList watch;
    Nanoseconds interval = defaultInterval;
    std::vector<std::string> devices; ///< Each an index, a UUID or a PCI address. Empty: all of them.
    std::vector<std::string> without; ///< Sources that are switched off.
    bool commandLines = true;         ///< False leaves the watched processes' command lines out of the frames.
    bool processList = false;         ///< Someone is looking at the list of all processes.
    SourceOptions options;

    bool operator==(const Settings&) const = default;
};

} // namespace loadline

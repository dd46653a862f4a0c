#pragma once

#include "core/platform/perf/perf_event.h"

#include <map>

namespace loadline {

inline constexpr std::string_view pmuFolder = "/sys/bus/event_source/devices";

/// The text of each file in a PMU's `format` folder, by name: "umask" is "config:8-15,32-55".
using PmuFormat = std::map<std::string, std::string, std::less<>>;

/// A performance monitoring unit, as the kernel's sysfs-bus-event_source-devices documents describe it.
struct Pmu {
    std::string folder;
    std::optional<std::uint32_t> type;
    std::vector<int> cpus; ///< One for each socket or die. Any other CPU would count the same traffic again.
    PmuFormat format;
};

/// What cannot be read is left empty.
Pmu readPmu(const FileRoot& root, std::string_view name);

/// Encodes "event=0x04,umask=0x03". None if a term is unknown, too wide for its bits, or left to the user ("=?").
std::optional<PerfConfig> encodeEvent(std::string_view text, const PmuFormat& format);

/// "0,18" or "0-3", in the order given. Empty for anything else.
std::vector<int> parseNumberList(std::string_view text);

} // namespace loadline

#pragma once

#include "core/formats/open_recording.h"

namespace loadline {

class OptionParser;

/// The options that name the recordings to read, and the part of them.
struct InputOptions {
    std::vector<std::string> paths;
    std::string columns;
    TimeRange range = TimeRange::everything();

    void addTo(OptionParser& parser);
    /// After parsing. Throws UsageError.
    void check(const std::string& command) const;

    /// The paths to open.
    std::vector<std::string> files() const;
    /// One recording for each host in them. Throws Failure.
    std::vector<HostRecording> hosts(const std::stop_token& stop) const;
};

} // namespace loadline

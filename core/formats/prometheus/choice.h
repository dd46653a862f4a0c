#pragma once

#include <string>
#include <vector>

namespace loadline::prometheus {

/// What to read from a Prometheus server, as the user wrote it. Each but `url` may be empty.
struct Choice {
    std::string url;
    std::vector<std::string> hosts; ///< Names or globs. None: all.
    std::string since;
    std::string until;
    std::string step;
    std::string tokenFile;
    std::string caFile;

    bool operator==(const Choice&) const = default;
};

} // namespace loadline::prometheus

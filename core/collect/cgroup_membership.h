#pragma once

#include "core/model/text.h"

namespace loadline {

/// A process's group in one hierarchy.
struct CgroupMembership {
    std::string_view controllers; ///< "cpu,cpuacct"; empty for cgroup v2.
    std::string_view path;
};

/// The lines of /proc/PID/cgroup, which are "id:controllers:path". A path may hold colons.
inline std::vector<CgroupMembership> parseCgroupMemberships(std::string_view text)
{
    std::vector<CgroupMembership> memberships;
    for (std::string_view line : split(text, '\n')) {
        line.remove_prefix(line.find(':') + 1);
        if (const auto colon = line.find(':'); colon != std::string_view::npos) {
            memberships.push_back({line.substr(0, colon), line.substr(colon + 1)});
        }
    }
    return memberships;
}

} // namespace loadline

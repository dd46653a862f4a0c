#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace loadline {

/// Of the groups in the text of /proc/PID/cgroup, the one that says most about where the process runs.
std::string mainCgroup(std::string_view memberships);

/// The rank that a launcher of distributed jobs left in the text of /proc/PID/environ.
std::optional<int> rankIn(std::string_view environment);

} // namespace loadline

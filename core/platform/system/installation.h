#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace loadline {

/// The path of a file beside the running program, or in the libexec folder of its installation.
std::optional<std::string> findCompanion(std::string_view name);

/// What this machine's programs are built for, as `uname -sm` prints it: "Linux x86_64".
std::string machineKind();

} // namespace loadline

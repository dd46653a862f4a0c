#pragma once

#include <string>
#include <vector>

namespace loadline {

/// Replaces this program with `command`, which is looked for in PATH. If that fails, says why and exits as a shell
/// does.
[[noreturn]] void execOrExit(std::vector<std::string> command);

} // namespace loadline

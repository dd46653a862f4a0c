#pragma once

#include "core/platform/files/files.h"

#include <array>

namespace loadline {

struct SpawnOptions {
    /// What becomes its standard input, output and error. -1 leaves it Loadline's own.
    std::array<int, 3> streams{-1, -1, -1};
    std::vector<std::string> environment; ///< "NAME=value" entries, on top of Loadline's own.
    bool ownSession = false;              ///< It has no terminal, and leads a process group.
};

/// Starts one of Loadline's own helpers, which is looked for in PATH. Users' commands go through Launcher.
Result<Pid> spawn(std::vector<std::string> command, SpawnOptions options);

} // namespace loadline

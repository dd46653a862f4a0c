#pragma once

#include "core/platform/files/files.h"

#include <optional>

/// The driver gives PIDs of the host's namespace or of its caller's, depending on its version, and does not say which.
namespace loadline::nvidia {

/// Then the two are the same.
bool inInitialPidNamespace(const FileRoot& root);

/// The one process in this /proc that the driver's PID can be shown to mean.
std::optional<ProcessInfo> provenProcess(const FileRoot& root, Pid reported);

/// The PID can be shown to mean no process in this /proc, so the driver counts in another namespace.
bool isForeign(const FileRoot& root, Pid reported);

} // namespace loadline::nvidia

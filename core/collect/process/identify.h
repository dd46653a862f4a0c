#pragma once

#include "core/collect/process/proc_stat.h"
#include "core/platform/files.h"

namespace loadline {

/// /proc/PID/stat. Windows fills in the identity, name and parent, and whether it has exited.
Result<ProcStat> readProcStat(const FileRoot& root, Pid pid);

/// The identity and name of the live process with this id, for a source that knows only the id.
std::optional<ProcessInfo> identifyProcess(const FileRoot& root, Pid pid);

/// True if the process exists though /proc does not list it (hidepid=2).
bool isHidden(const FileRoot& root, Pid pid);

/// The identity of the process that the user named. Throws Failure with the cause if there is none to watch.
TaskId requireProcess(const FileRoot& root, Pid pid);

} // namespace loadline

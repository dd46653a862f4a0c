#pragma once

#include "core/collect/process/proc_stat.h"
#include "core/platform/files/files.h"

namespace loadline {

/// /proc/PID/stat. Windows fills in the identity, name and parent, and whether it has exited.
Result<ProcStat> readProcStat(const FileRoot& root, Pid pid);

/// True between vfork, or a clone with CLONE_VM, and exec. A plain fork leaves most file pages unmapped in the child,
/// so its resident size differs. The parent's state does not tell: exec wakes the parent before it replaces the memory.
inline bool sharesParentsMemory(const FileRoot& root, const ProcStat& stat)
{
    if (!stat.forkedWithoutExec || stat.residentPages == 0) {
        return false;
    }
    const auto parent = readProcStat(root, stat.parent);
    return parent && parent->residentPages == stat.residentPages && parent->virtualBytes == stat.virtualBytes;
}

/// The identity and name of the live process with this id, for a source that knows only the id.
std::optional<ProcessInfo> identifyProcess(const FileRoot& root, Pid pid);

/// True if the process exists though /proc does not list it (hidepid=2).
bool isHidden(const FileRoot& root, Pid pid);

/// The identity of the process that the user named. Throws Failure with the cause if there is none to watch.
TaskId requireProcess(const FileRoot& root, Pid pid);

} // namespace loadline

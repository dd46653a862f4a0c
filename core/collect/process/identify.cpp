#include "core/collect/process/identify.h"

#include "core/collect/process/proc_status.h"
#include "core/model/error.h"
#include "core/model/text.h"
#include "core/platform/system/system.h"

#include <fmt/format.h>

namespace loadline {

Result<ProcStat> readProcStat(const FileRoot& root, Pid pid)
{
    return parseProcStat(root.read(fmt::format("/proc/{}/stat", pid)));
}

std::optional<ProcessInfo> identifyProcess(const FileRoot& root, Pid pid)
{
    const auto stat = readProcStat(root, pid);
    if (!stat || !stat->groupLeader || stat->exited()) {
        return std::nullopt;
    }
    return ProcessInfo{.id = stat->id, .name = stat->name};
}

bool isHidden(const FileRoot& root, Pid pid)
{
    return root.sharesPidNamespace() && !root.exists(fmt::format("/proc/{}", pid)) && processCpuTime(pid) &&
           !root.exists(fmt::format("/proc/{}", pid)); // Again, in case the id was handed out in between.
}

TaskId requireProcess(const FileRoot& root, Pid pid)
{
    const auto stat = readProcStat(root, pid);
    if (!stat && (isDenial(stat.error()) || isHidden(root, pid))) {
        throw Failure(fmt::format("process {} belongs to another user, and /proc hides those (hidepid)", pid));
    }
    if (!stat && isAbsence(stat.error())) {
        throw Failure(fmt::format("there is no process with PID {}", pid));
    }
    if (!stat) {
        throw Failure(fmt::format("cannot read {}: {}", printable(root.resolve(fmt::format("/proc/{}/stat", pid))),
                                  stat.error().message()));
    }
    if (!stat->groupLeader) {
        const auto process = statusNumber(root.read(fmt::format("/proc/{}/status", pid)).valueOr(""), "Tgid");
        throw Failure(fmt::format("{} is a thread, not a process{}", pid,
                                  process ? fmt::format("; watch its process, {}", *process) : ""));
    }
    if (stat->exited()) {
        throw Failure(fmt::format("process {} has already exited", pid));
    }
    return stat->id;
}

} // namespace loadline

#include "core/collect/process/identify.h"

#include "core/collect/process/windows/listed_stat.h"
#include "core/model/error.h"

#include <fmt/format.h>

namespace loadline {

Result<ProcStat> readProcStat(const FileRoot& /*root*/, Pid pid)
{
    const auto process = ProcessHandle::open(pid);
    if (process) {
        ProcStat stat{.id = process->id(), .name = process->name(), .state = 'S', .parent = process->parent()};
        if (process->exited()) {
            markExited(stat);
        }
        return stat;
    }
    if (isAbsence(process.error())) {
        return process.error();
    }
    const auto list = listTasks(); // Far more expensive, but it shows other users' processes too.
    if (const ListedProcess* listed = list ? list->find(pid) : nullptr) {
        return statOf(*listed);
    }
    return list ? std::make_error_code(std::errc::no_such_process) : list.error();
}

std::optional<ProcessInfo> identifyProcess(const FileRoot& root, Pid pid)
{
    const auto stat = readProcStat(root, pid);
    return stat && !stat->exited() ? std::optional(ProcessInfo{.id = stat->id, .name = stat->name}) : std::nullopt;
}

TaskId requireProcess(const FileRoot& root, Pid pid)
{
    const auto stat = readProcStat(root, pid);
    if (!stat && isAbsence(stat.error())) {
        throw Failure(fmt::format("there is no process with PID {}", pid));
    }
    if (!stat) {
        throw Failure(fmt::format("cannot read process {}: {}", pid, stat.error().message()));
    }
    if (stat->exited()) {
        throw Failure(fmt::format("process {} has already exited", pid));
    }
    return stat->id;
}

} // namespace loadline

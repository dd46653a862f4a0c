#pragma once

#include "core/collect/process/proc_stat.h"
#include "core/platform/process/task_list.h"
#include "core/platform/system/system.h"

namespace loadline {

inline ProcStat statOf(const ListedProcess& process)
{
    return {.id = process.id,
            .name = process.name,
            .state = 'S',
            .parent = process.parent,
            .cpu = process.cpu,
            .threads = static_cast<int>(process.threads.size()),
            .residentPages = process.workingSet / pageSize()};
}

inline void markExited(ProcStat& stat)
{
    stat.state = 'Z';
    stat.threads = 1;
}

/// "python" for "python.exe", so that a name matches with its ending or without.
inline std::string withoutEnding(const std::string& name)
{
    return name.substr(0, name.rfind('.'));
}

} // namespace loadline

#pragma once

#include "core/platform/process/task_list.h"
#include "core/platform/system/processors.h"

#include <map>

namespace loadline::test {

struct SimulatedThread {
    TaskId id;
    std::string name;
    TaskTimes times;
    std::uint64_t cycles = 0;
    GroupMask affinity;
    bool refused = false;
    bool exited = false;
};

struct SimulatedProcess {
    ListedProcess listed; ///< Its threads are filled in from those below.
    std::vector<std::shared_ptr<SimulatedThread>> threads;
    std::vector<int> groups;
    bool refused = false;
    bool exited = false;
};

/// What the functions of task_list.h and processors.h answer from.
struct SimulatedWindows {
    std::map<Pid, std::shared_ptr<SimulatedProcess>> processes;
    std::error_code listingError;
    ProcessorLayout layout;
    std::vector<ProcessorTimes> cpus;
};

SimulatedWindows& simulatedWindows();

} // namespace loadline::test

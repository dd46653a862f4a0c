#pragma once

#include "core/collect/cpu_share.h"
#include "core/collect/wddm/instance_name.h"
#include "core/platform/perf/gpu_counters.h"

#include <map>

namespace loadline::wddm {

struct ProcessUsage {
    Reading utilization = 0;                ///< Of its busiest engine, as in Task Manager.
    std::map<std::string, Reading> engines; ///< The busiest of each type that it has ever used.
    std::optional<double> memory;           ///< Both are empty while the counters have no figure.
    std::optional<double> systemMemory;
};

struct AdapterUsage {
    Reading utilization = 0; ///< Of the engine that all processes together keep busiest.
    std::optional<double> memory;
    std::map<Pid, ProcessUsage> processes; ///< Those that have ever run on it, or hold memory.
};

/// Turns successive readings of the GPU counters into what each process uses of each adapter.
class UsageMeter {
public:
    /// The first call's utilizations are gaps.
    std::map<Luid, AdapterUsage> advanceTo(const GpuCounterValues& values, Nanoseconds now);

private:
    void addEngines(const std::vector<CounterValue>& runningTime, Nanoseconds now,
                    std::map<Luid, AdapterUsage>& adapters);

    std::map<InstanceName, CpuShare> engines_;
    std::optional<Nanoseconds> readAt_;
};

} // namespace loadline::wddm

#include "core/collect/collector.h"
#include "core/collect/host/host_collector.h"
#include "core/collect/nvidia/nvidia_collector.h"
#include "core/collect/probe/probe_collector.h"
#include "core/collect/thread/thread_collector.h"
#include "core/collect/wddm/wddm_collector.h"
#include "core/collect/windows/collectors.h"

namespace loadline {

std::vector<CollectorEntry> allCollectors()
{
    using namespace std::chrono_literals;
    const auto gpus = std::make_shared<wddm::SharedGpus>();
    return {
        {.source = "probe", .make = makeProbeCollector},
        {.source = "thread", .make = makeThreadCollector},
        {.source = "counters", .make = makeAbsentCounters},
        // CPU times advance in steps of 15.6 ms, which would be most of a shorter period.
        {.source = "host", .make = makeHostCollector, .shortestPeriod = 250ms},
        {.source = "host/memory", .make = makeMemoryCollector, .shortestPeriod = hostDetailPeriod},
        {.source = "limits", .make = makeAffinityCollector, .shortestPeriod = 1s},
        {.source = "pss", .make = makeAbsentPss},
        {.source = "nvidia",
         .make = [gpus](const Machine& machine) { return wddm::shareGpus(makeNvidiaCollector(machine), gpus); },
         .canBlock = true,
         .shortestPeriod = 100ms},
        {.source = "drm", .make = makeAbsentDrm},
        // A read covers every engine of every process, which makes hundreds of counters on a desktop.
        {.source = "gpu-process",
         .make = [gpus](const Machine& machine) { return makeWddmCollector(machine, gpus); },
         .canBlock = true,
         .shortestPeriod = 500ms},
        {.source = "dram", .make = makeAbsentDram},
    };
}

} // namespace loadline

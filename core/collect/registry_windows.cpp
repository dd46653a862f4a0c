#include "core/collect/collector.h"
#include "core/collect/host/host_collector.h"
#include "core/collect/thread/thread_collector.h"
#include "core/collect/windows/collectors.h"

namespace loadline {

std::vector<CollectorEntry> allCollectors()
{
    using namespace std::chrono_literals;
    return {
        {.source = "thread", .make = makeThreadCollector},
        {.source = "counters", .make = makeAbsentCounters},
        // CPU times advance in steps of 15.6 ms, which would be most of a shorter period.
        {.source = "host", .make = makeHostCollector, .shortestPeriod = 250ms},
        {.source = "host/memory", .make = makeMemoryCollector, .shortestPeriod = hostDetailPeriod},
        {.source = "limits", .make = makeAffinityCollector, .shortestPeriod = 1s},
        {.source = "pss", .make = makeAbsentPss},
        {.source = "dram", .make = makeAbsentDram},
    };
}

} // namespace loadline

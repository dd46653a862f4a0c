#pragma once

#include "core/model/metric.h"
#include "core/model/source.h"
#include "core/platform/perf/perf_event.h"
#include "core/platform/perf/task_counter.h"

#include <functional>

/// Which hardware events this machine can count for us, and the words for those it cannot.
namespace loadline {

struct CounterCalls {
    std::function<Result<File>(const TaskEvent&)> open = openTaskCounter;
    std::function<Result<PerfCount>(const File&)> read = readPerfCounter;
};

struct HardwareEvent {
    std::string_view name; ///< As perf calls it.
    std::uint64_t config;  ///< perf_hw_id in perf_event_open(2).
    MetricId metric;
    std::string_view part;
};

/// The most useful first, for when descriptors run out.
inline constexpr auto hardwareEvents = std::to_array<HardwareEvent>({
    {"cycles", 0, "process.cycles", ""},
    {"instructions", 1, "process.instructions", ""},
    {"cache-references", 2, "process.cache.references", ""},
    {"cache-misses", 3, "process.cache.misses", ""},
    {"branches", 4, "process.branches", ""},
    {"branch-misses", 5, "process.branches.misses", ""},
    {"stalled-cycles-frontend", 7, "process.cycles.stalled", "frontend"},
    {"stalled-cycles-backend", 8, "process.cycles.stalled", "backend"},
});

struct CounterSupport {
    /// To be added to an event's config: one for each type of core.
    std::vector<std::uint64_t> coreTypes;
    bool userOnly = false;
    std::array<std::optional<Gap>, hardwareEvents.size()> missing;
    SourceStatus status;
};

/// Tries each event on the calling thread.
CounterSupport probeCounters(const FileRoot& root, const CounterCalls& calls);

/// For an event that the machine has, but that could not be opened for a process.
Gap gapForProcess(std::error_code error);

} // namespace loadline

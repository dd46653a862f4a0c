#pragma once

#include "core/collect/batch.h"
#include "core/collect/nvidia/gpm_meter.h"
#include "core/collect/nvidia/process_list.h"
#include "core/collect/nvidia/throttle_meter.h"
#include "core/collect/query_budget.h"
#include "core/platform/system/machine.h"

#include <set>
#include <variant>

namespace loadline::nvidia {

/// A group of NVML calls that are made together.
enum class Query { Load, Power, Sensors, Throttling, Activity, Pcie, Processes, Instances, Errors };

constexpr QueryKind kindOf(Query query)
{
    using namespace std::chrono_literals;
    switch (query) {
    case Query::Load:
        return {.name = "load", .weight = 8};
    case Query::Power:
        return {.name = "power", .shortestPeriod = 250ms, .weight = 2};
    case Query::Activity:
        return {.name = "GPM counters", .shortestPeriod = 250ms, .weight = 2};
    case Query::Processes:
        return {.name = "processes", .shortestPeriod = 1s, .weight = 3};
    case Query::Pcie: // The driver counts for 20 ms in each direction (nvml.h).
        return {.name = "PCIe traffic", .shortestPeriod = 1s, .expectedCost = 40ms, .glimpse = true};
    case Query::Instances:
        return {.name = "MIG instances", .shortestPeriod = 5s};
    case Query::Sensors:
        return {.name = "sensors", .shortestPeriod = 1s};
    case Query::Throttling:
        return {.name = "throttle reasons", .shortestPeriod = 5s};
    case Query::Errors:
        return {.name = "Xid errors"};
    }
    return {};
}

/// The way to one GPU, or why it must not or cannot be asked just now.
struct Link {
    const nvml::Api* api = nullptr;
    nvml::Handle handle = nullptr;
    GpmMeter* gpm = nullptr;
};
using Access = std::variant<Link, Gap>;

/// The series of one GPU or MIG instance. It outlives NVML's handles, so that they get gaps while the driver is away.
class Gpu {
public:
    /// `loadFile` stands in where NVML reports no utilization, and is empty but on a Jetson.
    Gpu(std::string id, std::string loadFile) : id_(std::move(id)), loadFile_(std::move(loadFile)) {}

    /// Utilization and memory. On a GPU that shares the host's memory, it goes by the last readProcesses().
    Figures readLoad(const DeviceInfo& info, const Access& access, const FileRoot& root);
    /// For Power, Sensors, Activity and Pcie. A series starts once the driver supports it, so that a GPU with no fan
    /// or no NVLink has no such series; from then on it gets a value or a gap.
    Figures readExtras(Query query, const Access& access, Nanoseconds now);
    /// Goes by the last load and sensors.
    bool needsThrottleReasons(const Access& access) const { return answers(access) && throttle_.needsReading(); }
    void readThrottleReasons(const Link& link) { throttle_.read(*link.api, link.handle); }
    /// Makes no call to the driver.
    Figures takeThrottling(const Access& access);
    void readProcesses(const Access& access, const ProcessList::Context& context);
    /// For after a pause in reading, which the next figures must not be a mean over.
    void forgetSamples();
    /// For while the processes are not asked for.
    void forgetProcesses() { list_ = {}; }

    const ProcessList& list() const { return list_; }
    /// Null unless the last readLoad() gave no figure at all.
    const Gap* deviceProblem() const { return deviceProblem_ ? &*deviceProblem_ : nullptr; }
    // What the last readLoad() found.
    bool driverWentAway() const;
    std::optional<Gap> loss() const; ///< If it is lost or needs a reset.
    bool idle() const { return idle_; }
    bool inUse() const { return inUse_; }

private:
    bool answers(const Access& access) const;
    Gap whyNoAnswer(const Access& access) const;
    Reading memoryActivity(const DeviceInfo& info, const nvml::Answer<nvml::Utilization>& rates);
    Figures ask(Query query, const Link& link, Nanoseconds now);
    Figures onceSupported(Query query, Figures figures);
    Figures blank(Query query, const Gap& gap);
    Figures sharedMemory(const FileRoot& root) const;
    void logRefusal(const Gap* gap);

    std::string id_;
    std::string loadFile_;
    ProcessList list_;
    ThrottleMeter throttle_;
    std::map<Query, std::set<std::pair<MetricId, std::string_view>>> started_; ///< Metrics and parts.
    std::set<std::string> refusals_;                                           ///< Those logged.
    std::optional<Gap> deviceProblem_;
    std::optional<double> powerLimit_;
    nvml::Status status_ = nvml::Status::Success;
    bool idle_ = false;
    bool inUse_ = false;
    bool paused_ = false;
    bool gpmLacksPcie_ = false;
    bool memoryWasActive_ = false;
};

} // namespace loadline::nvidia

#include "core/collect/drm/device_poller.h"

#include "core/collect/drm/device_names.h"
#include "core/collect/drm/drm_report.h"

#include <fmt/format.h>

#include <algorithm>

namespace loadline {
namespace {

constexpr Method pmu{"GPU PMU"};
constexpr Method query{"DRM query"};

} // namespace

DevicePoller::DevicePoller(const Machine& machine, const DrmDevice& device)
    : machine_(machine), device_(device), info_(device.info), sensors_(machine, device), processes_(machine, device)
{
    info_.name = marketingName(machine.root, device);
    if (device.partition && device.kfd) {
        info_.name += fmt::format(" partition {}", *device.partition);
        partitionSize_ = readKfdMemorySize(machine.root, *device.kfd);
    }
}

void DevicePoller::poll(ClientFinder& finder, QueryPacer& pacer, const Tick& tick, Batch& batch)
{
    const std::optional<Gap> untouched = reasonNotToTouch();
    if (untouched) {
        pmu_.release();
        memory_.release();
        sensors_.skip(*untouched, batch);
    } else {
        sensors_.read(pacer, clients_, batch);
    }
    const std::optional<ProcessTotals> totals = pollProcesses(finder, pacer, tick, untouched, batch);
    if (!sensors_.has("gpu.utilization")) {
        addUtilization(totals, untouched, batch);
    }
    if (totals) {
        addMemory(*totals, untouched, batch);
        clients_ = {totals->utilization.value().value_or(0), totals->usingRocm};
        sensors_.markActivitySeen();
    }

    // A GPU that is split never rests: neither it nor a partition sees all the work.
    const Reading* load = batch.find("gpu.utilization", {.device = info_.id});
    if ((totals && totals->working) || (load != nullptr && load->value() > 0) || device_.split || device_.partition) {
        sleep_.noteWork(machine_.clock->monotonic());
    }
}

void DevicePoller::release()
{
    pmu_.release();
    memory_.release();
    processes_.forget();
    sensors_.forget();
    sleep_ = {};
}

std::optional<Gap> DevicePoller::reasonNotToTouch()
{
    if (removed_) {
        return removedGap();
    }
    const SleepGuard::State state = sleep_.check(machine_.root, device_, machine_.clock->monotonic());
    if (state == SleepGuard::State::Awake) {
        return std::nullopt;
    }
    return state == SleepGuard::State::Resting ? restingGap() : suspendedGap();
}

std::optional<ProcessTotals> DevicePoller::pollProcesses(ClientFinder& finder, QueryPacer& pacer, const Tick& tick,
                                                         const std::optional<Gap>& untouched, Batch& batch)
{
    if (!tick.gpuProcesses || removed_) {
        processes_.forget();
        const Reading gap =
            untouched.value_or(Gap{GapReason::Unsupported, info_.driver + " reports only its clients' use",
                                   "Switch the gpu-process source on."});
        return ProcessTotals{gap, gap, gap};
    }
    // Only xe's fdinfo disturbs a resting GPU. The others' shows at once when work comes back.
    const bool harmless = untouched == restingGap() && info_.driver != "xe";
    return processes_.poll(finder, pacer, tick, harmless ? std::nullopt : untouched, sensors_.quiet(), batch);
}

void DevicePoller::addUtilization(const std::optional<ProcessTotals>& totals, const std::optional<Gap>& untouched,
                                  Batch& batch)
{
    if (device_.partition) {
        batch.add("gpu.utilization", {.device = info_.id}, untouched.value_or(noPartitionLoadGap()), {"sysfs"});
        return;
    }
    if (untouched) {
        for (auto& [kind, share] : engines_) {
            share = *untouched;
        }
    } else if (device_.isIntelGpu()) {
        engines_ = pmu_.read(machine_.root, device_);
    }
    if (engines_.empty()) {
        if (totals && !totals->timing.held) {
            batch.add("gpu.utilization", {.device = info_.id}, totals->utilization,
                      {fromFdinfo.name, std::max(totals->period, totals->timing.span)});
        }
        return;
    }
    for (const auto& [kind, share] : engines_) {
        batch.add("gpu.engine.utilization", {.device = info_.id, .part = kind}, share, pmu);
    }
    const auto busiest =
        std::ranges::max_element(engines_, {}, [](const auto& engine) { return engine.second.value(); });
    batch.add("gpu.utilization", {.device = info_.id}, busiest->second, pmu);
}

void DevicePoller::addMemory(const ProcessTotals& totals, const std::optional<Gap>& untouched, Batch& batch)
{
    const Subject subject{.device = info_.id};
    if (sensors_.has("gpu.memory.used")) {
        return;
    }
    const auto add = [&](MetricId id, const Reading& reading, Method method) {
        batch.add(id, subject, reading, {method.name, totals.period});
    };
    if (!sensors_.has("gpu.memory.system.used")) {
        add("gpu.memory.system.used", totals.systemMemory, fromFdinfo);
    }
    if (device_.partition) {
        add("gpu.memory.used", totals.deviceMemory, fromKfd);
        const Reading size = partitionSize_ ? Reading(*partitionSize_) : noDeviceMemoryFigureGap(device_);
        add("gpu.memory.total", untouched ? *untouched : size, fromKfd);
        return;
    }
    if (!device_.isIntelCard()) {
        add("gpu.memory.used", noDeviceMemoryFigureGap(device_), fromFdinfo);
        add("gpu.memory.total", noDeviceMemoryFigureGap(device_), fromFdinfo);
        return;
    }
    const auto vram = untouched ? std::nullopt : memory_.read(machine_.root, device_);
    const bool exact = vram && vram->used;
    add("gpu.memory.used", exact ? *vram->used : totals.deviceMemory, exact ? query : fromFdinfo);
    const Gap noSize{GapReason::Unsupported, "the GPU's render node cannot be opened or gave no memory size",
                     "Join the group that owns it, usually render."};
    add("gpu.memory.total", vram ? Reading(vram->total) : untouched.value_or(noSize), query);
}

} // namespace loadline

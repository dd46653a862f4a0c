#include "core/collect/drm/drm_collector.h"

#include "core/collect/drm/device_poller.h"
#include "core/collect/drm/drm_report.h"
#include "core/platform/system/log.h"

#include <fmt/format.h>

#include <algorithm>

namespace loadline {
namespace {

constexpr Nanoseconds listingPeriod = std::chrono::seconds(1);

void addEvent(const DeviceInfo& device, std::string_view what, Batch& batch)
{
    batch.events.push_back({.kind = Event::Kind::Device, .text = device.name + std::string(what), .device = device.id});
}

void logDevice(const DrmDevice& device, const DeviceInfo& named)
{
    std::string nodes;
    for (const DrmNode& node : device.nodes) {
        nodes += " " + node.name;
    }
    log::info(fmt::format("GPU {}: {}, driver {}, nodes{}, hwmon {}, KFD id {}", named.id, named.name, named.driver,
                          nodes, device.hwmon.empty() ? "none" : device.hwmon,
                          device.kfd ? device.kfd->gpuId : "none"));
}

class DrmCollector final : public Collector {
public:
    DrmCollector(const Machine& machine, std::shared_ptr<QueryBudget> budget)
        : machine_(machine), finder_(machine.root), pacer_(machine.clock, std::move(budget))
    {
    }

    void collect(const Tick& tick, Batch& batch) override
    {
        const Nanoseconds now = machine_.clock->monotonic();
        if (tick.baseline || !listed_ || now - *listed_ >= listingPeriod) {
            listDevices(batch);
            listed_ = now;
        }
        const auto polled = [&](const DrmDevice& device) {
            return std::ranges::count(tick.skippedDevices, device.info.id) == 0;
        };
        const bool readsClients = tick.gpuProcesses && std::ranges::any_of(devices_, polled);
        if (tick.baseline || !readsClients) {
            finder_.forget();
        }
        if (readsClients) {
            finder_.update(devices_, tick.watched, now);
        }
        pacer_.beginTick(tick.interval);
        if (tick.baseline) {
            pacer_.restart();
        }
        bool pmuDenied = false;
        for (auto& [id, poller] : pollers_) {
            batch.devices.push_back(poller.info());
            if (tick.baseline || !polled(poller.device())) {
                poller.release();
            }
            if (polled(poller.device())) {
                poller.poll(finder_, pacer_, tick, batch);
            }
            pmuDenied = pmuDenied || poller.pmuDenied();
        }
        if (tick.baseline) { // Its measurements are dropped, so everything is due again.
            pacer_.restart();
        }
        batch.idle = pollers_.empty();
        batch.statuses.push_back(drmStatus(devices_, pmuDenied));
        batch.statuses.push_back(devices_.empty() ? SourceStatus::from("gpu-process", noDrmDeviceGap())
                                                  : drmProcessStatus(finder_.anyDenied(), rocmPidsUnknown()));
    }

private:
    bool rocmPidsUnknown()
    {
        return foreignPids_ ||
               (std::ranges::any_of(finder_.holders(), &ScannedProcess::holdsKfd) && !hasKfdProcessList(machine_.root));
    }

    void listDevices(Batch& batch)
    {
        std::vector<DeviceInfo> passedOver;
        devices_ = findDrmDevices(machine_.root, &passedOver);
        for (const DeviceInfo& device : passedOver) {
            if (passedOver_.insert(device.id).second) {
                log::info(fmt::format("DRM device {} (driver {}) is passed over: {}", device.id, device.driver,
                                      device.driver == "nvidia" ? "NVML reads it" : "it is no GPU"));
            }
        }
        for (auto& entry : pollers_) {
            DevicePoller& poller = entry.second;
            const auto same = [&](const DrmDevice& device) { return device.info.id == entry.first; };
            if (!poller.removed() && std::ranges::none_of(devices_, same)) {
                poller.markRemoved();
                addEvent(poller.info(), " was removed", batch);
                log::info(fmt::format("GPU {} was removed", entry.first));
            }
        }
        // A driver adds its nodes and sensors one after another, so a known device can change too.
        for (const DrmDevice& device : devices_) {
            const auto known = pollers_.find(device.info.id);
            const bool appeared = known == pollers_.end() || known->second.removed();
            if (!appeared && known->second.device() == device) {
                continue;
            }
            const auto entry = pollers_.insert_or_assign(device.info.id, DevicePoller(machine_, device)).first;
            logDevice(device, entry->second.info());
            foreignPids_ = foreignPids_ || (device.kfd && !showsHostPids(machine_.root));
            finder_.forget();
            if (appeared && listed_) {
                addEvent(entry->second.info(), " appeared", batch);
            }
        }
    }

    Machine machine_;
    std::vector<DrmDevice> devices_; ///< Those present.
    std::optional<Nanoseconds> listed_;
    std::set<std::string> passedOver_; ///< Those already logged.
    bool foreignPids_ = false;
    ClientFinder finder_;
    QueryPacer pacer_;
    std::map<std::string, DevicePoller> pollers_; ///< By id, for every device ever seen.
};

} // namespace

std::unique_ptr<Collector> makeDrmCollector(const Machine& machine, std::shared_ptr<QueryBudget> budget)
{
    return std::make_unique<DrmCollector>(machine, std::move(budget));
}

} // namespace loadline

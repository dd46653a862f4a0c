#include "core/collect/drm/drm_collector.h"

#include "core/collect/drm/device_poller.h"
#include "core/collect/drm/drm_report.h"

#include <algorithm>

namespace loadline {
namespace {

constexpr Nanoseconds listingPeriod = std::chrono::seconds(1);

void addEvent(const DeviceInfo& device, std::string_view what, Batch& batch)
{
    batch.events.push_back({.kind = Event::Kind::Device, .text = device.name + std::string(what), .device = device.id});
}

class DrmCollector final : public Collector {
public:
    explicit DrmCollector(const Machine& machine) : machine_(machine), finder_(machine.root) {}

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
        bool pmuDenied = false;
        for (auto& [id, poller] : pollers_) {
            batch.devices.push_back(poller.info());
            if (tick.baseline || !polled(poller.device())) {
                poller.release();
            }
            if (polled(poller.device())) {
                poller.poll(finder_, tick, batch);
            }
            pmuDenied = pmuDenied || poller.pmuDenied();
        }
        batch.idle = pollers_.empty();
        batch.statuses.push_back(drmStatus(devices_, pmuDenied));
        batch.statuses.push_back(devices_.empty() ? SourceStatus::from("gpu-process", noDrmDeviceGap())
                                                  : drmProcessStatus(finder_.anyDenied()));
    }

private:
    void listDevices(Batch& batch)
    {
        devices_ = findDrmDevices(machine_.root);
        for (auto& entry : pollers_) {
            DevicePoller& poller = entry.second;
            const auto same = [&](const DrmDevice& device) { return device.info.id == entry.first; };
            if (!poller.removed() && std::ranges::none_of(devices_, same)) {
                poller.markRemoved();
                addEvent(poller.info(), " was removed", batch);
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
            finder_.forget();
            if (appeared && listed_) {
                addEvent(entry->second.info(), " appeared", batch);
            }
        }
    }

    Machine machine_;
    std::vector<DrmDevice> devices_; ///< Those present.
    std::optional<Nanoseconds> listed_;
    ClientFinder finder_;
    std::map<std::string, DevicePoller> pollers_; ///< By id, for every device ever seen.
};

} // namespace

std::unique_ptr<Collector> makeDrmCollector(const Machine& machine)
{
    return std::make_unique<DrmCollector>(machine);
}

} // namespace loadline

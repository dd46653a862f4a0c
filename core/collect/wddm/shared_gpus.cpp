#include "core/collect/wddm/shared_gpus.h"

#include <algorithm>

namespace loadline::wddm {
namespace {

class SharingCollector final : public Collector {
public:
    SharingCollector(std::unique_ptr<Collector> nvml, std::shared_ptr<SharedGpus> shared)
        : nvml_(std::move(nvml)), shared_(std::move(shared))
    {
        shared_->ofNvml.post(std::nullopt);
    }
    ~SharingCollector() override { shared_->ofNvml.post(devices_); }

    void collect(const Tick& tick, Batch& batch) override
    {
        const auto counted = shared_->counted.read();
        const auto isCounted = [&](const DeviceInfo& device) {
            return !counted || counted->contains(device.pciAddress);
        };
        Tick narrowed = tick;
        narrowed.gpuProcesses = tick.gpuProcesses && !std::ranges::all_of(devices_, isCounted);
        nvml_->collect(narrowed, batch);
        devices_ = batch.devices;
        shared_->ofNvml.post(devices_);

        std::erase_if(batch.measurements, [&](const Measurement& measurement) {
            const auto device = std::ranges::find(devices_, measurement.subject.device, &DeviceInfo::id);
            return measurement.subject.process && device != devices_.end() && isCounted(*device);
        });
        if (std::ranges::all_of(devices_, isCounted)) {
            std::erase_if(batch.statuses, [](const SourceStatus& status) { return status.id == "gpu-process"; });
        }
    }

private:
    std::unique_ptr<Collector> nvml_;
    std::shared_ptr<SharedGpus> shared_;
    std::vector<DeviceInfo> devices_;
};

} // namespace

std::unique_ptr<Collector> shareGpus(std::unique_ptr<Collector> nvml, std::shared_ptr<SharedGpus> shared)
{
    return std::make_unique<SharingCollector>(std::move(nvml), std::move(shared));
}

} // namespace loadline::wddm

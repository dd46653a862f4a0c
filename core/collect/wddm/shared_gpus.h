#pragma once

#include "core/collect/collector.h"

#include <mutex>
#include <set>

namespace loadline::wddm {

/// What one source has found, for another on a different thread to read.
template <typename Value>
class Notice {
public:
    /// Empty while the source is starting. A source that is off has found nothing.
    std::optional<Value> read() const
    {
        const std::scoped_lock lock(mutex_);
        return value_;
    }
    void post(std::optional<Value> value)
    {
        const std::scoped_lock lock(mutex_);
        value_ = std::move(value);
    }

private:
    mutable std::mutex mutex_;
    std::optional<Value> value_ = Value{};
};

/// NVML and Windows' GPU counters see the same NVIDIA GPUs, and each must be one device with one set of series. NVML
/// names the GPU and measures it as a whole. The counters measure its processes, whose memory WDDM hides from NVML.
struct SharedGpus {
    Notice<std::vector<DeviceInfo>> ofNvml;
    Notice<std::set<std::string>> counted; ///< PCI addresses.
};

/// Has `nvml` post its GPUs, and leave out the processes of those that are counted.
std::unique_ptr<Collector> shareGpus(std::unique_ptr<Collector> nvml, std::shared_ptr<SharedGpus> shared);

} // namespace loadline::wddm

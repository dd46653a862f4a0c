#include "core/collect/wddm/wddm_collector.h"

#include "core/collect/process/identify.h"
#include "core/collect/wddm/usage_meter.h"

#include <fmt/format.h>

#include <algorithm>

namespace loadline {
namespace wddm {
namespace {

constexpr Method method{"PDH"};
constexpr Nanoseconds retryPeriod = std::chrono::seconds(60);

Reading bytesOr(std::optional<double> bytes)
{
    static const Reading none = Gap{GapReason::Unsupported, "Windows' GPU counters give no figure for this memory", {}};
    return bytes ? Reading(*bytes) : none;
}

class WddmCollector final : public Collector {
public:
    WddmCollector(Machine machine, std::shared_ptr<SharedGpus> shared)
        : machine_(std::move(machine)), shared_(std::move(shared))
    {
        shared_->counted.post(std::nullopt);
    }

    void collect(const Tick& tick, Batch& batch) override
    {
        if (tick.baseline) {
            meter_ = {};
        }
        read();
        const auto ofNvml = shared_->ofNvml.read();
        std::set<std::string> counted;
        std::map<Pid, ProcessInfo> users;
        bool waiting = false;
        for (const auto& [id, adapter] : adapters_) {
            if (everRead_ && !adapter.pciAddress.empty()) {
                counted.insert(adapter.pciAddress);
            }
            if (!ofNvml && adapter.isNvidia()) {
                waiting = true;
            } else if (const auto uuid = uuidOf(adapter, ofNvml.value_or(std::vector<DeviceInfo>{}))) {
                reportProcesses(*uuid, adapter.luid, users, batch);
            } else {
                reportDevice(id, adapter, batch);
                reportProcesses(id, adapter.luid, users, batch);
            }
        }
        users_ = std::move(users);
        shared_->counted.post(std::move(counted));
        batch.statuses.push_back(status(waiting));
    }

private:
    void read()
    {
        // Looking for counters that are not there has PDH go through all that are.
        if (!everRead_ && machine_.clock->monotonic() < retryAt_) {
            return;
        }
        const auto values = counters_.read();
        const Nanoseconds now = machine_.clock->monotonic();
        retryAt_ = now + retryPeriod;
        if (const Gap* gap = std::get_if<Gap>(&values)) {
            problem_ = *gap;
            meter_ = {};
        } else {
            problem_.reset();
            everRead_ = true;
            usage_ = meter_.advanceTo(std::get<GpuCounterValues>(values), now);
        }
        // A new LUID is a new GPU or a restarted driver. Those of software renderers belong to no adapter.
        const std::size_t known = luids_.size();
        for (const auto& entry : usage_) {
            luids_.insert(entry.first);
        }
        if (luids_.size() > known || !everRead_) {
            for (GpuAdapter& adapter : findGpuAdapters()) {
                const std::string id = adapter.pciAddress.empty() ? adapter.instance : adapter.pciAddress;
                adapters_[id] = std::move(adapter);
            }
        }
    }

    static std::optional<std::string> uuidOf(const GpuAdapter& adapter, const std::vector<DeviceInfo>& ofNvml)
    {
        const auto same = std::ranges::find_if(ofNvml, [&](const DeviceInfo& device) {
            return device.parent.empty() && !device.pciAddress.empty() && device.pciAddress == adapter.pciAddress;
        });
        return same == ofNvml.end() ? std::nullopt : std::optional(same->id);
    }

    Reading unlessFailing(const Reading& reading) const { return problem_ ? Reading(*problem_) : reading; }

    void reportDevice(const std::string& id, const GpuAdapter& adapter, Batch& batch) const
    {
        static const AdapterUsage uncounted{
            .utilization = Gap{GapReason::Unsupported, "Windows' GPU counters do not list this GPU", {}}};

        batch.devices.push_back(
            {.id = id, .name = adapter.name, .driver = adapter.driver, .pciAddress = adapter.pciAddress});
        const AdapterUsage& usage = usage_.contains(adapter.luid) ? usage_.at(adapter.luid) : uncounted;
        batch.add("gpu.utilization", {id}, unlessFailing(usage.utilization), method);
        batch.add("gpu.memory.used", {id}, unlessFailing(bytesOr(usage.memory)), method);
    }

    /// While the counters fail, the processes last seen get gaps.
    void reportProcesses(const std::string& device, Luid luid, std::map<Pid, ProcessInfo>& users, Batch& batch) const
    {
        if (!usage_.contains(luid)) {
            return;
        }
        for (const auto& [pid, usage] : usage_.at(luid).processes) {
            const auto process = users_.contains(pid) ? users_.at(pid) : identifyProcess(machine_.root, pid);
            if (!process) {
                continue; // It has just exited.
            }
            if (users.emplace(pid, *process).second) {
                batch.processes.push_back(*process);
            }
            const Subject subject{device, process->id};
            batch.add("process.gpu.utilization", subject, unlessFailing(usage.utilization), method);
            batch.add("process.gpu.memory", subject, unlessFailing(bytesOr(usage.memory)), method);
            batch.add("process.gpu.memory.system", subject, unlessFailing(bytesOr(usage.systemMemory)), method);
            for (const auto& [type, share] : usage.engines) {
                batch.add("process.gpu.engine.utilization", {device, process->id, {}, type}, unlessFailing(share),
                          method);
            }
        }
    }

    SourceStatus status(bool waiting) const
    {
        if (problem_) {
            return SourceStatus::from("gpu-process", *problem_);
        }
        if (adapters_.empty()) {
            return SourceStatus::from("gpu-process", {GapReason::Unsupported, "Windows lists no GPU", {}});
        }
        if (waiting) {
            return SourceStatus::from("gpu-process", {GapReason::Late, "NVML has not named its GPUs yet",
                                                      "If it lasts, record with \"--without nvidia\"."});
        }
        return SourceStatus::working("gpu-process", fmt::format("Windows' GPU counters, for {} GPU{}", adapters_.size(),
                                                                adapters_.size() == 1 ? "" : "s"));
    }

    Machine machine_;
    std::shared_ptr<SharedGpus> shared_;
    GpuCounters counters_;
    UsageMeter meter_;
    std::map<Luid, AdapterUsage> usage_; ///< Of the last read that worked.
    std::optional<Gap> problem_;
    bool everRead_ = false;
    Nanoseconds retryAt_ = Nanoseconds::min();
    std::set<Luid> luids_;
    std::map<std::string, GpuAdapter> adapters_; ///< Every one ever found, by the id that it has without NVML.
    std::map<Pid, ProcessInfo> users_;           ///< An id is not reused while the counters list its process.
};

} // namespace
} // namespace wddm

std::unique_ptr<Collector> makeWddmCollector(const Machine& machine, std::shared_ptr<wddm::SharedGpus> shared)
{
    return std::make_unique<wddm::WddmCollector>(machine, std::move(shared));
}

} // namespace loadline

#include "core/collect/nvidia/gpm_meter.h"

#include "core/collect/nvidia/diagnosis.h"

#include <array>
#include <span>
#include <utility>

namespace loadline::nvidia {
namespace {

using nvml::Status;
using enum nvml::GpmMetricId;

constexpr Nanoseconds refreshPeriod = std::chrono::milliseconds(100); // Samples must be further apart (nvml.h).
constexpr double bytesPerMebibyte = 1024 * 1024;

struct Wanted {
    nvml::GpmMetricId id;
    MetricId metric;
    bool traffic = false;
};

constexpr auto allWanted = std::to_array<Wanted>({
    {AnyActivity, "gpu.utilization"},
    {SmActivity, "gpu.sm.activity"},
    {SmOccupancy, "gpu.sm.occupancy"},
    {TensorActivity, "gpu.tensor.activity"},
    {MemoryBandwidth, "gpu.memory.bandwidth"},
    {PcieRx, "gpu.pcie.rx", true},
    {PcieTx, "gpu.pcie.tx", true},
    {NvlinkRx, "gpu.nvlink.rx", true},
    {NvlinkTx, "gpu.nvlink.tx", true},
});

/// An instance has no other source of utilization, and no links of its own.
std::span<const Wanted> wantedFor(bool instance)
{
    constexpr std::size_t shares = 5;
    return instance ? std::span(allWanted).first(shares) : std::span(allWanted).subspan(1);
}

Reading judge(const Wanted& wanted, Status status, double value)
{
    if (!wanted.traffic) {
        return percentage(status, value, "activity");
    }
    return status == Status::Success ? Reading(value * bytesPerMebibyte) : explain(status, "link traffic");
}

} // namespace

GpmMeter::GpmMeter(const nvml::Api& api, nvml::Handle whole, std::optional<unsigned> instanceId)
    : api_(api), whole_(whole), instanceId_(instanceId)
{
    nvml::GpmSupport support{.version = nvml::gpmVersion};
    supported_ = api.gpmSupport(whole, &support) == Status::Success && support.isSupportedDevice != 0 &&
                 api.gpmAllocate(&older_) == Status::Success && api.gpmAllocate(&newer_) == Status::Success;
}

GpmMeter::~GpmMeter()
{
    for (nvml::GpmSample sample : {older_, newer_}) {
        if (sample != nullptr) {
            api_.gpmFree(sample);
        }
    }
}

Figures GpmMeter::read(Nanoseconds now)
{
    if (!supported_ || (sampledAt_ && now - *sampledAt_ <= refreshPeriod)) {
        return {};
    }
    std::swap(older_, newer_);
    const Status status =
        instanceId_ ? api_.gpmInstanceSample(whole_, *instanceId_, newer_) : api_.gpmSample(whole_, newer_);
    const bool first = !sampledAt_;
    sampledAt_ = status == Status::Success ? std::optional(now) : std::nullopt;
    return first && status == Status::Success ? Figures{} : compare(status);
}

Figures GpmMeter::compare(Status sampling) const
{
    const auto wanted = wantedFor(instanceId_.has_value());
    nvml::GpmMetricsRequest request{nvml::gpmVersion, static_cast<unsigned>(wanted.size()), older_, newer_};
    for (std::size_t index = 0; index < wanted.size(); ++index) {
        request.metrics[index].metricId = wanted[index].id;
    }
    const Status status = sampling == Status::Success ? api_.gpmMetrics(&request) : sampling;
    Figures figures;
    for (std::size_t index = 0; index < wanted.size(); ++index) {
        const nvml::GpmMetric& answer = request.metrics[index];
        const Status own = status == Status::Success ? answer.nvmlReturn : status;
        figures.push_back({wanted[index].metric, "", judge(wanted[index], own, answer.value)});
    }
    return figures;
}

} // namespace loadline::nvidia

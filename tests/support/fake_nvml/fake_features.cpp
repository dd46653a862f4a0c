// The fake's exports for sensors, MIG, GPM and events.
#include "tests/support/fake_nvml/dispatch.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

namespace loadline::nvml {

struct OpaqueGpmSample {
    std::optional<std::map<std::string, double>> values;
};

struct OpaqueEventSet {
    std::map<Handle, std::size_t> delivered;
};

} // namespace loadline::nvml

namespace loadline::test::fake_nvml {
namespace {

using namespace nvml;
using enum Status;

template <typename Number>
Status giveSensor(const char* function, Handle handle, const char* key, Number* value, double scale = 1)
{
    return onGpu(function, handle, [&](const State&, const Gpu& gpu) {
        const auto found = gpu.sensors.find(key);
        if (found == gpu.sensors.end()) {
            return NotSupported;
        }
        *value = static_cast<Number>(std::llround(std::max(found->second, 0.0) * scale));
        return Success;
    });
}

Status takeSample(const Gpu& gpu, GpmSample sample)
{
    sample->values = gpu.gpm;
    return gpu.gpm ? Success : NotSupported;
}

std::string keyOf(GpmMetricId id)
{
    const std::map<unsigned, const char*> keys{
        {1, "activity"},     {2, "sm_activity"},       {3, "sm_occupancy"},
        {5, "tensor"},       {10, "memory_bandwidth"}, {20, "pcie_tx_mib"},
        {21, "pcie_rx_mib"}, {60, "nvlink_rx_mib"},    {61, "nvlink_tx_mib"},
    };
    const auto found = keys.find(static_cast<unsigned>(id));
    return found == keys.end() ? "" : found->second;
}

} // namespace

#pragma GCC visibility push(default)
extern "C" {

Status nvmlDeviceGetPowerUsage(Handle handle, unsigned* milliwatts)
{
    return giveSensor(__func__, handle, "power_w", milliwatts, 1000);
}

Status nvmlDeviceGetEnforcedPowerLimit(Handle handle, unsigned* milliwatts)
{
    return giveSensor(__func__, handle, "power_limit_w", milliwatts, 1000);
}

Status nvmlDeviceGetTemperature(Handle handle, unsigned sensor, unsigned* celsius)
{
    return sensor == 0 ? giveSensor(__func__, handle, "temperature_c", celsius) : InvalidArgument;
}

Status nvmlDeviceGetFanSpeed(Handle handle, unsigned* percent)
{
    return giveSensor(__func__, handle, "fan", percent);
}

Status nvmlDeviceGetClockInfo(Handle handle, unsigned clock, unsigned* megahertz)
{
    constexpr std::array keys{"clock_graphics_mhz", "clock_sm_mhz", "clock_memory_mhz", "clock_video_mhz"};
    return clock < keys.size() ? giveSensor(__func__, handle, keys.at(clock), megahertz) : InvalidArgument;
}

Status nvmlDeviceGetMaxClockInfo(Handle handle, unsigned clock, unsigned* megahertz)
{
    return clock <= 1 ? giveSensor(__func__, handle, "clock_max_mhz", megahertz) : NotSupported;
}

Status nvmlDeviceGetEncoderUtilization(Handle handle, unsigned* percent, unsigned* periodMicroseconds)
{
    *periodMicroseconds = 167'000;
    return giveSensor(__func__, handle, "encoder", percent);
}

Status nvmlDeviceGetDecoderUtilization(Handle handle, unsigned* percent, unsigned* periodMicroseconds)
{
    *periodMicroseconds = 167'000;
    return giveSensor(__func__, handle, "decoder", percent);
}

Status nvmlDeviceGetPcieThroughput(Handle handle, unsigned counter, unsigned* kilobytes)
{
    return giveSensor(__func__, handle, counter == 0 ? "pcie_tx_kb" : "pcie_rx_kb", kilobytes);
}

Status nvmlDeviceGetCurrentClocksEventReasons(Handle handle, std::uint64_t* reasons)
{
    return giveSensor(__func__, handle, "throttle", reasons);
}

Status nvmlDeviceGetCurrentClocksThrottleReasons(Handle handle, std::uint64_t* reasons)
{
    return giveSensor(__func__, handle, "throttle", reasons);
}

Status nvmlDeviceGetMigMode(Handle handle, unsigned* current, unsigned* pending)
{
    return onGpu(__func__, handle, [&](const State&, const Gpu& gpu) {
        *current = *pending = gpu.migEnabled ? 1 : 0;
        return Success;
    });
}

Status nvmlDeviceGetMaxMigDeviceCount(Handle handle, unsigned* count)
{
    return onGpu(__func__, handle, [&](const State&, const Gpu& gpu) {
        *count = gpu.migEnabled ? maxInstances : 0;
        return Success;
    });
}

Status nvmlDeviceGetMigDeviceHandleByIndex(Handle handle, unsigned slot, Handle* instance)
{
    return onGpu(__func__, handle, [&](const State&, const Gpu& gpu) {
        if (slot >= std::min<std::size_t>(gpu.instances.size(), maxInstances)) {
            return NotFound;
        }
        *instance = instanceHandle(handle, slot);
        return Success;
    });
}

Status nvmlDeviceGetGpuInstanceId(Handle handle, unsigned* id)
{
    return onGpu(__func__, handle, [&](const State&, const Gpu& gpu) {
        *id = gpu.instanceId;
        return isPartitioned(handle, gpu) && !gpu.migEnabled ? Success : NotSupported;
    });
}

Status nvmlGpmQueryDeviceSupport(Handle handle, GpmSupport* support)
{
    return onGpu(__func__, handle, [&](const State&, const Gpu& gpu) {
        const auto hasGpm = [](const Gpu& each) { return each.gpm.has_value(); };
        support->isSupportedDevice = hasGpm(gpu) || std::ranges::any_of(gpu.instances, hasGpm) ? 1 : 0;
        return support->version == 1 ? Success : ArgumentVersionMismatch;
    });
}

Status nvmlGpmSampleAlloc(GpmSample* sample)
{
    *sample = new OpaqueGpmSample;
    return Success;
}

Status nvmlGpmSampleFree(GpmSample sample)
{
    delete sample;
    return Success;
}

Status nvmlGpmSampleGet(Handle handle, GpmSample sample)
{
    return onGpu(__func__, handle, [&](const State&, const Gpu& gpu) { return takeSample(gpu, sample); });
}

Status nvmlGpmMigSampleGet(Handle handle, unsigned instanceId, GpmSample sample)
{
    return onGpu(__func__, handle, [&](const State&, const Gpu& gpu) {
        const auto found = std::ranges::find(gpu.instances, instanceId, &Gpu::instanceId);
        return found == gpu.instances.end() ? InvalidArgument : takeSample(*found, sample);
    });
}

Status nvmlGpmMetricsGet(GpmMetricsRequest* request)
{
    return onLibrary(__func__, "", [&](const State&) {
        if (request->version != 1) {
            return ArgumentVersionMismatch;
        }
        if (request->sample1 == request->sample2 || !request->sample1->values || !request->sample2->values) {
            return InvalidArgument;
        }
        const auto& values = *request->sample2->values;
        for (GpmMetric& metric : std::span(&request->metrics[0], request->numMetrics)) {
            const auto found = values.find(keyOf(metric.metricId));
            metric.nvmlReturn = found == values.end() ? NotSupported : Success;
            metric.value = found == values.end() ? 0 : found->second;
        }
        return Success;
    });
}

Status nvmlEventSetCreate(EventSet* set)
{
    return onLibrary(__func__, "", [&](const State&) {
        *set = new OpaqueEventSet;
        return Success;
    });
}

Status nvmlEventSetFree(EventSet set)
{
    delete set;
    return Success;
}

Status nvmlDeviceRegisterEvents(Handle handle, std::uint64_t types, EventSet set)
{
    return onGpu(__func__, handle, [&](const State&, const Gpu&) {
        if ((types & 8U) != 0) {
            set->delivered.emplace(handle, 0);
        }
        return Success;
    });
}

/// Unlike the real one, it never waits.
Status nvmlEventSetWait_v2(EventSet set, EventData* event, unsigned /*timeoutMs*/)
{
    return onLibrary(__func__, "", [&](const State& state) {
        for (std::size_t index = 0; index < state.gpus.size(); ++index) {
            const auto found = set->delivered.find(handleAt(index));
            if (found != set->delivered.end() && found->second < state.gpus[index].xids.size()) {
                *event = {found->first, 8, state.gpus[index].xids[found->second++], ~0U, ~0U};
                return Success;
            }
        }
        return Timeout;
    });
}

} // extern "C"
#pragma GCC visibility pop

} // namespace loadline::test::fake_nvml

#include "core/collect/drm/sensors.h"

#include "core/collect/drm/drm_report.h"
#include "core/collect/drm/partitions.h"
#include "core/model/text.h"
#include "core/platform/system/log.h"

#include <fmt/format.h>

#include <algorithm>

namespace loadline {
namespace {

constexpr QueryKind loadQuery{.name = "load", .weight = 8};
constexpr QueryKind firmwareQuery{.name = "sensors", .shortestPeriod = std::chrono::milliseconds(500)};

/// A limit is for sustained power, and a boost can reach about twice that.
constexpr double maxPowerOverLimit = 3;
constexpr double stuckLoad = 99;
/// With this much engine time in fdinfo, a full load is real.
constexpr double confirmingLoad = 50;

/// On RDNA3 and 4 (gfx11 and gfx12), idle ROCm queues can keep the firmware's estimate at 100 (ROCm issue 2625).
bool loadCanStick(const DrmDevice& device)
{
    const unsigned generation = device.kfd ? device.kfd->gfxTarget / 10'000 : 0;
    return device.info.driver == "amdgpu" && (generation == 0 || generation >= 11);
}

} // namespace

SensorReader::SensorReader(const Machine& machine, const DrmDevice& device)
    : machine_(machine), device_(device.info.id), loadCanStick_(loadCanStick(device))
{
    for (Sensor& sensor : findSensors(machine.root, device)) {
        channels_.push_back({std::move(sensor)});
    }
    tellsActivity_ = has("gpu.utilization") && has("gpu.memory.used");
}

bool SensorReader::has(MetricId metricId) const
{
    return std::ranges::any_of(channels_, [&](const Channel& channel) { return channel.sensor.metric == metricId; });
}

void SensorReader::read(QueryPacer& pacer, ClientActivity clients, Batch& batch)
{
    const auto readGroup = [&](const QueryKind& kind, bool asksFirmware) {
        return pacer.run(device_, kind, [&] {
            for (Channel& channel : channels_) {
                if (channel.sensor.asksFirmware == asksFirmware) {
                    update(channel);
                }
            }
        });
    };
    const auto loadPeriod = readGroup(loadQuery, false);
    const auto firmwarePeriod = readGroup(firmwareQuery, true);
    for (const Channel& channel : channels_) {
        const auto period = channel.sensor.asksFirmware ? firmwarePeriod : loadPeriod;
        if (!period || !channel.newest) {
            continue;
        }
        const auto value = channel.newest->value();
        const bool doubtful = value && contradictsOthers(channel.sensor, *value, clients);
        add(channel.sensor, doubtful ? Reading(*value, Qualifier::Unreliable) : *channel.newest, *period, batch);
    }
}

void SensorReader::skip(const Gap& gap, Batch& batch)
{
    forget();
    const Reading reading = gap;
    for (const Channel& channel : channels_) {
        add(channel.sensor, reading, (channel.sensor.asksFirmware ? firmwareQuery : loadQuery).shortestPeriod, batch);
    }
}

void SensorReader::forget()
{
    activity_ = true;
    for (Channel& channel : channels_) {
        channel.last.reset();
        channel.newest.reset();
    }
}

void SensorReader::update(Channel& channel)
{
    const Reading reading = measure(channel);
    const bool changed = channel.newest != reading;
    if (const Gap* gap = reading.gap(); changed && gap != nullptr && gap->reason != GapReason::Partial) {
        log::fault(fmt::format("GPU {}: {}: {}", device_, channel.sensor.path, describe(*gap)));
    }
    const MetricId id = channel.sensor.metric;
    if (id == "gpu.utilization" || id == "gpu.engine.utilization") {
        activity_ = activity_ || reading.value() != 0;
    } else if (id == "gpu.memory.used" || id == "gpu.memory.system.used") {
        activity_ = activity_ || changed;
    }
    channel.newest = reading;
}

std::optional<double> SensorReader::newest(MetricId metricId) const
{
    const auto found = std::ranges::find(channels_, metricId, [](const Channel& each) { return each.sensor.metric; });
    return found != channels_.end() && found->newest ? found->newest->value() : std::nullopt;
}

bool SensorReader::contradictsOthers(const Sensor& sensor, double value, ClientActivity clients) const
{
    if (sensor.metric == "gpu.utilization") {
        // An APU gives no memory activity, so nothing tells its busy ROCm queues from idle ones.
        const auto activity = newest("gpu.memory.activity");
        const bool mayBeIdle = activity ? *activity == 0 : clients.usingRocm;
        return loadCanStick_ && value >= stuckLoad && mayBeIdle && clients.load < confirmingLoad;
    }
    if (sensor.metric == "gpu.power") {
        return value > maxPowerOverLimit * newest("gpu.power.limit").value_or(value);
    }
    return sensor.metric == "gpu.memory.used" && value > newest("gpu.memory.total").value_or(value);
}

Reading SensorReader::measure(Channel& channel) const
{
    const Sensor& sensor = channel.sensor;
    const std::string_view file = std::string_view(sensor.path).substr(sensor.path.rfind('/') + 1);
    const auto impossible = [&] { return Gap{GapReason::Failed, fmt::format("{} holds no possible value", file)}; };
    const auto before = std::exchange(channel.last, std::nullopt);
    const auto text = machine_.root.read(sensor.path);
    if (!text) {
        return sensorGap(file, text.error());
    }
    if (sensor.isPartitionMetrics) {
        const auto load = parsePartitionLoad(*text);
        return load ? Reading(*load) : noPartitionLoadGap();
    }
    const auto number = parseNumber<std::uint64_t>(*text);
    if (!number) {
        return impossible();
    }
    double value = static_cast<double>(*number) * sensor.scale;
    if (sensor.isCounter) {
        const Nanoseconds now = machine_.clock->monotonic();
        channel.last = Count{*number, now};
        if (!before || *number < before->number || now <= before->time) {
            return firstReadingGap();
        }
        value = static_cast<double>(*number - before->number) * sensor.scale / toSeconds(now - before->time);
    }
    // A GPU that is awake draws power and is not at exactly 0 °C. Firmware gives 0 for a sensor that it lacks.
    const bool absent =
        *number == 0 && !sensor.isCounter && (sensor.metric == "gpu.power" || sensor.metric == "gpu.temperature");
    if (value > sensor.maximum || absent) {
        return impossible();
    }
    if (sensor.metric == "gpu.power.limit" && *number == 0) {
        return Gap{GapReason::Unsupported, "no power limit is set"};
    }
    return std::min(value, metric(sensor.metric).maximum.value_or(value));
}

void SensorReader::add(const Sensor& sensor, Reading reading, Nanoseconds period, Batch& batch) const
{
    batch.add(sensor.metric, {.device = device_, .part = sensor.part}, std::move(reading), {"sysfs", period});
}

} // namespace loadline

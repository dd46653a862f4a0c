#include "core/analysis/findings/rule.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace loadline {
namespace {

constexpr double throttledFrom = 50;
/// Low clocks cost an idle GPU nothing, and some report a power cap as they idle.
constexpr double gpuWorkingFrom = 30;
/// Of the power limit. It stands in for the utilization, which a MIG instance may lack.
constexpr double drawingFrom = 0.8;
/// Of the power limit. An imported log does not mark such a reading as unreliable.
constexpr double impossibleDrawFrom = 2;

constexpr Quantity timeThrottled{"Time throttled, ", Unit::Percent};
constexpr Quantity gpuClock{"Clock of ", Unit::Megahertz};
constexpr Quantity gpuPower{"Power of ", Unit::Watts};
constexpr Quantity gpuPowerLimit{"Power limit of ", Unit::Watts};
constexpr Quantity gpuTemperature{"Temperature of ", Unit::Celsius};
constexpr Quantity falsePower{"False power reading", Unit::One};

struct ThrottleCause {
    std::string_view part; ///< Of gpu.throttle.
    std::string_view words;
    std::string_view advice;
    bool followsPower = false; ///< The driver goes by its power reading.
};

constexpr auto throttleCauses = std::to_array<ThrottleCause>({
    {"thermal", "Heat", "Check the fans, the airflow and the temperature of the room."},
    {"power brake", "The power brake", "The system asked the GPU to brake: check the power supply and its cables."},
    {"hardware slowdown", "A hardware slowdown", "Check the cooling and the power supply, and the kernel log."},
    {"power cap", "The power cap",
     "This is usual under full load. If the limit is below the board's maximum, raise it with nvidia-smi -pl.", true},
});

/// Clocks and power belong to the whole GPU, also for a MIG instance.
const RecentSeries* sensor(const Slice& slice, const JobGpu& gpu, MetricId id, std::string_view part = {})
{
    const DeviceInfo& device = *gpu.device;
    return slice.find(id, {.device = device.parent.empty() ? device.id : device.parent, .part = std::string(part)});
}

bool hasFalsePower(const Slice& slice, const JobGpu& gpu)
{
    const RecentSeries* power = sensor(slice, gpu, "gpu.power");
    const auto limit = slice.mean(sensor(slice, gpu, "gpu.power.limit"));
    if (power == nullptr || !power->last || !limit) {
        return false;
    }
    // The NVIDIA source gives a failure in its place, though the limit can be read.
    const Gap* gap = power->last->gap();
    return (gap != nullptr && gap->reason == GapReason::Failed) || power->last->qualifier() == Qualifier::Unreliable ||
           slice.mean(power) >= impossibleDrawFrom * *limit;
}

bool isWorking(const Slice& slice, const JobGpu& gpu)
{
    if (gpu.busy) {
        return gpu.busy >= gpuWorkingFrom;
    }
    const auto limit = slice.mean(sensor(slice, gpu, "gpu.power.limit"));
    return limit && slice.mean(sensor(slice, gpu, "gpu.power")) >= drawingFrom * *limit && !hasFalsePower(slice, gpu);
}

void noteSensors(Tally& tally, const Slice& slice, const JobGpu& gpu)
{
    const auto add = [&](const Quantity& quantity, const RecentSeries* series) {
        tally.add(quantity, slice.mean(series), {series}, gpu.name);
    };
    gpu.note(tally);
    add(gpuClock, sensor(slice, gpu, "gpu.clock", "graphics"));
    add(gpuPowerLimit, sensor(slice, gpu, "gpu.power.limit"));
    add(gpuTemperature, sensor(slice, gpu, "gpu.temperature"));
    if (hasFalsePower(slice, gpu)) {
        tally.add(falsePower, 1, {}, gpu.name);
    } else {
        add(gpuPower, sensor(slice, gpu, "gpu.power"));
    }
}

std::string judgeThrottling(const Job& job, const Holds& holds)
{
    const std::vector<const JobGpu*> gpus = job.gpus();
    bool known = false;
    for (const ThrottleCause& cause : throttleCauses) {
        Tally* tally = nullptr;
        for (const JobGpu* gpu : gpus) {
            const RecentSeries* series = sensor(job.slice, *gpu, "gpu.throttle", cause.part);
            const auto throttled = job.slice.mean(series);
            known = known || throttled;
            if (throttled >= throttledFrom && isWorking(job.slice, *gpu)) {
                tally = tally != nullptr ? tally : &holds(std::string(cause.part), true);
                tally->add(timeThrottled, throttled, {series}, gpu->name);
                noteSensors(*tally, job.slice, *gpu);
            }
        }
    }
    if (known) {
        return {};
    }
    return gpus.empty() ? job.whyNoGpu() : job.slice.whyMissing("gpu.throttle", "GPU throttling");
}

Verdict describeThrottling(const std::string& key, const Tally& tally)
{
    const ThrottleCause& cause = *std::ranges::find(throttleCauses, key, &ThrottleCause::part);
    const std::vector<const Figure*> gpus = tally.usual(timeThrottled);
    Finding finding;
    std::ranges::transform(gpus, std::back_inserter(finding.evidence), &Figure::evidence);
    for (const Quantity& quantity : {gpuClock, gpuPower, gpuPowerLimit, gpuTemperature}) {
        tally.cite(finding, quantity, gpus.front()->owner);
    }
    finding.summary = fmt::format("{} held down the clocks of {} for {:.0f} % of the time.{}", cause.words,
                                  fewOf(ownersOf(gpus)), meanOf(gpus), indirectEvidence(tally));
    const std::string_view advice =
        cause.followsPower && tally.mostly(falsePower)
            ? "The driver throttles on a power reading that cannot be true: restart the machine, and update the driver."
            : cause.advice;
    return Verdict::of(std::move(finding), {{std::string(advice)}});
}

} // namespace

const EpisodeRule gpuThrottled{judgeThrottling, describeThrottling};

} // namespace loadline

#include "app/cli/measure_dram.h"

#include "app/cli/json.h"
#include "core/model/text.h"
#include "core/platform/perf/streaming_copy.h"

#include <fmt/format.h>

#include <thread>

namespace loadline {
namespace {

constexpr Nanoseconds idleTime = std::chrono::milliseconds(250);
constexpr Nanoseconds copyTime = std::chrono::seconds(1);
constexpr double giga = 1e9;

/// The machine's traffic since the call before.
Bandwidth readCounters(Collector& counters, const Tick& tick)
{
    Batch batch;
    counters.collect(tick, batch);
    const auto reading = [&](MetricId id) {
        const Reading* found = batch.find(id, {.device = allSockets});
        return found != nullptr ? *found : Gap{GapReason::Unsupported, fmt::format("there is no {}", id.text())};
    };
    return {reading("dram.read"), reading("dram.write"), reading("dram.total")};
}

std::string trafficLine(const TrafficCheck& traffic)
{
    const std::string upTo = traffic.most > traffic.least ? fmt::format(" to {:.1f}", traffic.most / giga) : "";
    return fmt::format("    {:<10}  {:.1f} GB/s, less {:.1f} when idle; expected {:.1f}{}{}\n", traffic.metric.text(),
                       traffic.counted / giga, traffic.idle / giga, traffic.least / giga, upTo,
                       traffic.agrees ? "" : " (differs)");
}

} // namespace

DramMeasurement measureDram(Collector& counters)
{
    // The copy runs on this machine, whatever --sysroot says.
    const std::vector<int> cpus = usableCpus();
    DramMeasurement measurement{.plan = planCopy(FileRoot()), .threads = cpus.size()};
    StreamingCopy copy(cpus, measurement.plan.bufferBytes);

    readCounters(counters, {.baseline = true, .interval = idleTime});
    std::this_thread::sleep_for(idleTime);
    const Bandwidth idle = readCounters(counters, {.interval = idleTime});
    const auto start = std::chrono::steady_clock::now();
    measurement.copiedBytes = copy.run(copyTime);
    measurement.duration = std::chrono::steady_clock::now() - start;
    const Bandwidth busy = readCounters(counters, {.interval = copyTime});

    measurement.counters = checkCounters(measurement.bandwidth() / 2, measurement.plan.beyondCache(), idle, busy);
    return measurement;
}

std::string dramMeasurementText(const DramMeasurement& measurement)
{
    const auto& [plan, threads, copiedBytes, duration, counters] = measurement;
    std::string text =
        fmt::format("\nDRAM bandwidth\n  Reached {:.1f} GB/s, reads and writes together.\n"
                    "  {} thread{} copied {:.1f} GB in {:.2f} s between two buffers of {} MiB.\n",
                    measurement.bandwidth() / giga, threads, threads == 1 ? "" : "s",
                    static_cast<double>(copiedBytes) / giga, toSeconds(duration), plan.bufferBytes >> 20);
    if (!plan.beyondCache()) {
        text += "  There was too little memory to keep the copy out of the cache, so the figure may be too high.\n";
    }
    text += fmt::format("  Counters {}: {}.\n", nameOf(counters.verdict), printable(counters.detail));
    for (const TrafficCheck& traffic : counters.traffic) {
        text += trafficLine(traffic);
    }
    return text + fmt::format("  To draw this as the DRAM track's peak, give --dram-peak {:.1f}GB/s.\n",
                              measurement.bandwidth() / giga);
}

nlohmann::ordered_json dramMeasurementJson(const DramMeasurement& measurement)
{
    const auto& [plan, threads, copiedBytes, duration, counters] = measurement;
    Json checks = Json::array();
    for (const TrafficCheck& traffic : counters.traffic) {
        checks.push_back({{"metric", traffic.metric.text()},
                          {"counted", traffic.counted},
                          {"idle", traffic.idle},
                          {"expected_min", traffic.least},
                          {"expected_max", traffic.most},
                          {"agrees", traffic.agrees}});
    }
    return {{"bandwidth", measurement.bandwidth()},
            {"copied_bytes", copiedBytes},
            {"duration_s", toSeconds(duration)},
            {"threads", threads},
            {"buffer_bytes", plan.bufferBytes},
            {"cache_bytes", plan.cacheBytes > 0 ? Json(plan.cacheBytes) : Json()},
            {"beyond_cache", plan.beyondCache()},
            {"counters", {{"verdict", nameOf(counters.verdict)}, {"detail", counters.detail}, {"checks", checks}}}};
}

} // namespace loadline

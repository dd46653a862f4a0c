#include "core/collect/host/host_collector.h"

#include "core/collect/read_failure.h"
#include "core/model/version.h"
#include "core/platform/system/processors.h"
#include "core/platform/system/system.h"

#include <fmt/format.h>

#include <bit>

namespace loadline {
namespace {

using AllTimes = std::vector<ProcessorTimes>;

/// Of the CPUs from `first` up to `end`.
Reading busyShare(const AllTimes& before, const AllTimes& after, std::size_t first, std::size_t end)
{
    if (before.size() != after.size()) {
        return Gap{GapReason::Partial, "a CPU went offline or came online", {}};
    }
    Nanoseconds busy{};
    Nanoseconds idle{};
    for (std::size_t cpu = first; cpu < end; ++cpu) {
        // Busy time is a difference of counters that are not read at once, so it can step back a little.
        busy += std::max(after[cpu].busy - before[cpu].busy, Nanoseconds{0});
        idle += std::max(after[cpu].idle - before[cpu].idle, Nanoseconds{0});
    }
    if (busy + idle == Nanoseconds{0}) {
        return Gap{GapReason::Failed, "the CPUs' times did not advance", {}};
    }
    return 100 * toSeconds(busy) / toSeconds(busy + idle);
}

class HostCollector final : public Collector {
public:
    explicit HostCollector(Machine machine) : machine_(std::move(machine)) {}

    void collect(const Tick& tick, Batch& batch) override
    {
        const auto times = readProcessorTimes();
        if (!times) {
            const Gap gap = gapForRead("the CPUs' times", times.error());
            batch.statuses.push_back(SourceStatus::from("host", gap));
            batch.add("cpu.utilization", {}, gap, {method});
            last_ = lastDetail_ = std::nullopt;
            return;
        }
        batch.statuses.push_back(SourceStatus::working("host", fmt::format("{} logical CPUs", times->size())));
        if (const auto before = std::exchange(last_, *times)) {
            batch.add("cpu.utilization", {}, busyShare(*before, *times, 0, times->size()), {method});
        }
        const Nanoseconds now = machine_.clock->monotonic();
        const Nanoseconds jitter = std::min(tick.interval, Nanoseconds(hostDetailPeriod) / 4) / 2;
        if (!tick.baseline && now - detailAt_ < hostDetailPeriod - jitter) {
            return;
        }
        detailAt_ = now;
        const auto before = std::exchange(lastDetail_, *times);
        for (std::size_t cpu = 0; before && cpu < times->size(); ++cpu) {
            batch.add("cpu.utilization", {.part = fmt::format("cpu{}", cpu)}, busyShare(*before, *times, cpu, cpu + 1),
                      {method, hostDetailPeriod});
        }
    }

private:
    static constexpr std::string_view method = "processor times";

    Machine machine_;
    std::optional<AllTimes> last_;
    std::optional<AllTimes> lastDetail_;
    Nanoseconds detailAt_{};
};

class MemoryCollector final : public Collector {
public:
    void collect(const Tick& /*tick*/, Batch& batch) override
    {
        const auto read = readPhysicalMemory();
        const PhysicalMemory memory = read ? *read : PhysicalMemory{};
        const auto add = [&](MetricId id, std::uint64_t bytes) {
            batch.add(id, {},
                      read ? Reading(static_cast<double>(bytes)) : gapForRead("the memory status", read.error()),
                      {"GlobalMemoryStatusEx"});
        };
        add("memory.total", memory.total);
        add("memory.available", memory.available);
        add("memory.used", memory.total - memory.available);
    }
};

} // namespace

std::unique_ptr<Collector> makeHostCollector(const Machine& machine)
{
    return std::make_unique<HostCollector>(machine);
}

std::unique_ptr<Collector> makeMemoryCollector(const Machine& /*machine*/)
{
    return std::make_unique<MemoryCollector>();
}

Recording describeHost(const Machine& machine)
{
    const ProcessorLayout layout = readProcessorLayout().valueOr({});
    int cpus = 0;
    for (const std::uint64_t group : layout.groups) {
        cpus += std::popcount(group);
    }
    return {
        .host = hostName(),
        .start = std::chrono::round<std::chrono::milliseconds>(machine.clock->wall()),
        .logicalCpus = cpus,
        .kernel = windowsVersion(),
        .recorder = fmt::format("Loadline {}", version()),
        .topology = layout.topology,
    };
}

} // namespace loadline

#include "core/collect/host/host_collector.h"

#include "core/collect/host/cpu_times.h"
#include "core/collect/host/proc_overlay.h"
#include "core/collect/host/topology.h"
#include "core/collect/read_failure.h"
#include "core/model/version.h"
#include "core/platform/files/kept_file.h"
#include "core/platform/system/system.h"

#include <fmt/format.h>

namespace loadline {
namespace {

class HostCollector final : public Collector {
public:
    explicit HostCollector(Machine machine)
        : machine_(std::move(machine)), overlaid_(isMountedOver(machine_.root, method.name))
    {
    }

    void collect(const Tick& tick, Batch& batch) override
    {
        const auto [text, now] = readStat();
        const Nanoseconds jitter = std::min(tick.interval, Nanoseconds(hostDetailPeriod) / 4) / 2;
        const bool detailDue = tick.baseline || !lastDetail_ || now - lastDetail_->at >= hostDetailPeriod - jitter;
        auto times = text ? parseCpuTimes(*text, detailDue) : std::nullopt;
        if (!times) {
            Gap gap = gapForRead("/proc/stat", text ? std::make_error_code(std::errc::bad_message) : text.error());
            gap.remedy = "Check that /proc is mounted in full, below the folder given to --sysroot if there is one.";
            reportFailure(gap, batch);
            return;
        }
        batch.statuses.push_back(SourceStatus::working("host", fmt::format("{} logical CPUs", times->cpus)));
        const TimedStat stat{std::move(*times), now};
        if (const auto before = std::exchange(last_, stat)) {
            const auto whole = wholeInterval(*before, stat);
            batch.add("cpu.utilization", {}, whole ? whole_.measure(*whole) : cpusChanged(), method);
        }
        if (detailDue) {
            for (const auto& [number, core] : stat.times.cores) {
                cores_.try_emplace(number);
            }
            if (const auto before = std::exchange(lastDetail_, stat)) {
                reportDetail(*before, stat, batch);
            }
        }
    }

private:
    struct TimedStat {
        MachineTimes times;
        Nanoseconds at;
    };

    static constexpr Method method{"/proc/stat"};
    static constexpr Method detailMethod{"/proc/stat", hostDetailPeriod};

    static Reading cpusChanged() { return Gap{GapReason::Partial, "a CPU went offline or came online", {}}; }

    /// The text and its time. A delay between the two would pass for load, so a read that was held up is repeated.
    std::pair<Result<std::string_view>, Nanoseconds> readStat()
    {
        constexpr int attempts = 3;
        constexpr std::chrono::milliseconds tolerance{5};
        for (int attempt = 1;; ++attempt) {
            const Nanoseconds start = machine_.clock->monotonic();
            const auto text = file_.read(machine_.root, buffer_);
            const Nanoseconds took = machine_.clock->monotonic() - start;
            const bool prompt = took <= 2 * fastestRead_.value_or(Nanoseconds{0}) + tolerance;
            fastestRead_ = std::min(fastestRead_.value_or(took), took);
            if (prompt || attempt == attempts) {
                return {text, start};
            }
        }
    }

    /// lxcfs scales a container's columns to its CPU quota, so that they do not add up to the elapsed time.
    std::optional<Nanoseconds> elapsed(const TimedStat& before, const TimedStat& after) const
    {
        const bool scaled = overlaid_ && after.times.onlyUserSystemIdle;
        return scaled || after.times.cpus == 0 ? std::nullopt : std::optional(after.at - before.at);
    }

    std::optional<CpuInterval> wholeInterval(const TimedStat& before, const TimedStat& after) const
    {
        if (before.times.cpus != after.times.cpus) {
            return std::nullopt;
        }
        return CpuInterval{before.times.whole, after.times.whole, after.times.cpus, elapsed(before, after)};
    }

    void reportDetail(const TimedStat& before, const TimedStat& after, Batch& batch)
    {
        const auto whole = wholeInterval(before, after);
        batch.add("cpu.steal", {}, whole ? stolenShare(*whole) : cpusChanged(), detailMethod);
        for (auto& [number, meter] : cores_) {
            const auto from = before.times.cores.find(number);
            const auto to = after.times.cores.find(number);
            batch.add("cpu.utilization", coreSubject(number),
                      to == after.times.cores.end() ? Reading(offlineCore())
                      : from == before.times.cores.end()
                          ? cpusChanged()
                          : meter.measure({from->second, to->second, 1, elapsed(before, after)}),
                      detailMethod);
        }
    }

    void reportFailure(const Gap& gap, Batch& batch)
    {
        last_.reset();
        lastDetail_.reset();
        batch.statuses.push_back(SourceStatus::from("host", gap));
        const Reading reading = gap;
        batch.add("cpu.utilization", {}, reading, method);
        batch.add("cpu.steal", {}, reading, detailMethod);
        for (const auto& [number, meter] : cores_) {
            batch.add("cpu.utilization", coreSubject(number), reading, detailMethod);
        }
    }

    Machine machine_;
    bool overlaid_;
    KeptFile file_{"/proc/stat"};
    std::string buffer_;
    std::optional<Nanoseconds> fastestRead_;
    std::optional<TimedStat> last_;
    std::optional<TimedStat> lastDetail_;
    BusyMeter whole_;
    std::map<int, BusyMeter> cores_; ///< All that have been online.
};

/// FNV-1a, so that every build agrees and a capture does not give the boot id away.
std::int64_t readTaskScope(const FileRoot& root)
{
    const std::string boot = root.readTrimmed("/proc/sys/kernel/random/boot_id").valueOr("");
    std::uint64_t hash = 14695981039346656037U;
    for (const char byte : boot + root.readLink("/proc/self/ns/pid").valueOr("")) {
        hash = (hash ^ static_cast<std::uint8_t>(byte)) * 1099511628211U;
    }
    return boot.empty() ? 0 : static_cast<std::int64_t>(hash);
}

} // namespace

std::unique_ptr<Collector> makeHostCollector(const Machine& machine)
{
    return std::make_unique<HostCollector>(machine);
}

Recording describeHost(const Machine& machine)
{
    const FileRoot& root = machine.root;
    return {
        .host = root.readTrimmed("/proc/sys/kernel/hostname").valueOr(hostName()),
        .start = std::chrono::round<std::chrono::milliseconds>(machine.clock->wall()),
        .logicalCpus = parseCpuTimes(root.read("/proc/stat").valueOr("")).value_or(MachineTimes{}).cpus,
        .kernel = root.readTrimmed("/proc/sys/kernel/osrelease").valueOr(""),
        .recorder = fmt::format("Loadline {}", version()),
        .topology = readTopology(root),
        .taskScope = readTaskScope(root),
    };
}

} // namespace loadline

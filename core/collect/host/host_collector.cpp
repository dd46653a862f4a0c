#include "core/collect/host/host_collector.h"

#include "core/collect/host/cpu_times.h"
#include "core/collect/host/topology.h"
#include "core/collect/read_failure.h"
#include "core/model/version.h"
#include "core/platform/kept_file.h"
#include "core/platform/system.h"

#include <fmt/format.h>

#include <set>

namespace loadline {
namespace {

class HostCollector final : public Collector {
public:
    explicit HostCollector(Machine machine) : machine_(std::move(machine)) {}

    void collect(const Tick& tick, Batch& batch) override
    {
        const Nanoseconds now = machine_.clock->monotonic();
        const Nanoseconds jitter = std::min<Nanoseconds>(tick.interval, hostDetailPeriod / 4) / 2;
        const bool detailDue = tick.baseline || now - detailAt_ >= hostDetailPeriod - jitter;
        const auto text = file_.read(machine_.root, buffer_);
        const auto times = text ? parseCpuTimes(*text, detailDue) : std::nullopt;
        if (!times) {
            Gap gap = gapForRead("/proc/stat", text ? std::make_error_code(std::errc::bad_message) : text.error());
            gap.remedy = "Check that /proc is mounted in full, below the folder given to --sysroot if there is one.";
            reportFailure(gap, batch);
            return;
        }
        batch.statuses.push_back(SourceStatus::working("host", fmt::format("{} logical CPUs", times->cpus)));
        if (const auto before = std::exchange(last_, times)) {
            batch.add(utilization_, {},
                      before->cpus == times->cpus ? busyShare(before->whole, times->whole) : cpusChanged(), method);
        }
        if (detailDue) {
            detailAt_ = now;
            for (const auto& [number, core] : times->cores) {
                coresSeen_.insert(number);
            }
            if (const auto before = std::exchange(lastDetail_, times)) {
                reportDetail(*before, *times, batch);
            }
        }
    }

private:
    static constexpr Method method{"/proc/stat"};
    static constexpr Method detailMethod{"/proc/stat", hostDetailPeriod};

    static Reading cpusChanged() { return Gap{GapReason::Partial, "a CPU went offline or came online", {}}; }

    void reportDetail(const MachineTimes& before, const MachineTimes& after, Batch& batch) const
    {
        batch.add(steal_, {}, before.cpus == after.cpus ? stolenShare(before.whole, after.whole) : cpusChanged(),
                  detailMethod);
        for (const int number : coresSeen_) {
            const auto from = before.cores.find(number);
            const auto to = after.cores.find(number);
            batch.add(utilization_, coreSubject(number),
                      to == after.cores.end()      ? Reading(offlineCore())
                      : from == before.cores.end() ? cpusChanged()
                                                   : busyShare(from->second, to->second),
                      detailMethod);
        }
    }

    void reportFailure(const Gap& gap, Batch& batch)
    {
        last_.reset();
        lastDetail_.reset();
        batch.statuses.push_back(SourceStatus::from("host", gap));
        const Reading reading = gap;
        batch.add(utilization_, {}, reading, method);
        batch.add(steal_, {}, reading, detailMethod);
        for (const int number : coresSeen_) {
            batch.add(utilization_, coreSubject(number), reading, detailMethod);
        }
    }

    const Metric& utilization_ = metric("cpu.utilization");
    const Metric& steal_ = metric("cpu.steal");
    Machine machine_;
    KeptFile file_{"/proc/stat"};
    std::string buffer_;
    std::optional<MachineTimes> last_;
    std::optional<MachineTimes> lastDetail_;
    Nanoseconds detailAt_{};
    std::set<int> coresSeen_;
};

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
    };
}

} // namespace loadline

#include "core/collect/dram/dram_collector.h"

#include "core/collect/dram/absence.h"
#include "core/collect/dram/counter_set.h"
#include "core/collect/dram/dram_report.h"
#include "core/collect/dram/imc_counters.h"
#include "core/collect/dram/peak.h"
#include "core/collect/dram/resctrl.h"
#include "core/collect/host/topology.h"
#include "core/collect/pmu.h"
#include "core/platform/system/log.h"

#include <fmt/format.h>

#include <algorithm>

namespace loadline {
namespace {

using namespace std::chrono_literals;

/// So that following the remedy takes effect without a restart.
constexpr Nanoseconds retryPause = 10s;
constexpr Nanoseconds hotplugCheckPause = 1s;
/// AMD's UMC counters stick at 2^48, which takes more than a day.
constexpr Nanoseconds saturationPause = 12h;

void addSplit(const std::string& device, const Reading& read, const Reading& write, Method method, Batch& batch)
{
    batch.add("dram.read", {.device = device}, read, method);
    batch.add("dram.write", {.device = device}, write, method);
}

/// What is tried again every few seconds is logged only when its outcome changes.
void logIfNew(std::string& last, const std::string& message)
{
    if (std::exchange(last, message) != message) {
        log::info(message);
    }
}

/// The firmware's memory table and the processors, which do not change.
struct MemoryHardware {
    std::vector<MemorySlot> slots;
    CpuModel cpu;
    int packages = 0;

    /// Xeon Max has HBM behind controllers of its own. A kernel that has no name for their PMUs gives the type, 14.
    bool hasHbm(std::span<const std::string> pmus) const
    {
        constexpr int sapphireRapids = 0x8f;
        const auto isHbm = [&](const std::string& pmu) {
            return pmu.starts_with("uncore_hbm_") ||
                   (cpu.model == sapphireRapids && pmu.starts_with("uncore_type_14_"));
        };
        return std::ranges::any_of(pmus, isHbm) || cpu.name.find("CPU Max") != std::string::npos ||
               std::ranges::count(slots, MemorySlot::Kind::Hbm, &MemorySlot::kind) > 0;
    }
};

class DramCollector final : public Collector {
public:
    DramCollector(Machine machine, PerfCounterOpener opener) : machine_(std::move(machine)), opener_(std::move(opener))
    {
    }

    void collect(const Tick& tick, Batch& batch) override
    {
        const Nanoseconds now = machine_.clock->monotonic();
        if (tick.baseline) {
            discover();
            open(now);
        }
        if (!unavailable_) {
            reportCounters(tick, batch);
        } else if (resctrl_.available()) {
            reportResctrl(tick, now, batch);
        } else {
            batch.add("dram.total", {.device = allSockets}, *unavailable_, method());
            addMissingSplit(batch);
            batch.statuses.push_back(SourceStatus::from("dram", *unavailable_->gap()));
        }
        // After measuring, so that the next interval is whole.
        if (!tick.baseline) {
            reopenIfDue(now);
        }
    }

private:
    Method method() const { return {found_.empty() ? "perf_event" : found_.front().source.name}; }

    std::string_view onlineCpus() { return onlineFile_.read(machine_.root, buffer_).valueOr({}); }

    const MemoryHardware& hardware()
    {
        if (!hardware_) {
            const FileRoot& root = machine_.root;
            hardware_ = {readMemorySlots(root), readCpuModel(root), readTopology(root).packages};
        }
        return *hardware_;
    }

    void discover()
    {
        estimate_.reset();
        online_ = onlineCpus();
        pmus_ = machine_.root.list(pmuFolder).valueOr({});
        found_ = findImcCounters(machine_.root);
        missing_.reset();
        if (std::ranges::none_of(found_, [](const DramCounter& counter) { return counter.event.has_value(); })) {
            missing_ = explainMissingCounters(machine_.root);
            return;
        }
        const bool leavesOutHbm = method().name == "uncore_imc" && hardware().hasHbm(pmus_);
        if (leavesOutHbm) {
            for (DramCounter& counter : found_) {
                counter.source.qualifier = Qualifier::LowerBound;
            }
        }
        logIfNew(loggedPlatform_, fmt::format("DRAM platform: {} on {}{}", method().name, pmuNames(found_),
                                              leavesOutHbm ? "; HBM is not counted, so traffic is a lower bound" : ""));
    }

    void open(Nanoseconds now)
    {
        openError_ = set_.open(found_, opener_);
        openedAt_ = now;
        refusal_.reset();
        if (set_.openCount() == 0) {
            unavailable_ = missing_ ? *missing_ : unavailableGap(machine_.root, openError_);
            resctrl_.open(machine_.root, now);
            logIfNew(loggedCounters_, fmt::format("DRAM counters: {}{}", describe(*unavailable_->gap()),
                                                  resctrl_.available() ? "; using resctrl" : ""));
            return;
        }
        unavailable_.reset();
        resctrl_ = {};
        working_ = workingDramStatus(set_.counters());
        logIfNew(loggedCounters_, fmt::format("DRAM counters: opened {} of {}{}", set_.openCount(), working_.detail,
                                              openError_ ? "; the kernel refused some: " + openError_.message() : ""));
        if (incomplete() && isDenial(openError_)) {
            refusal_ = unavailableGap(machine_.root, openError_);
        }
    }

    bool incomplete() const { return set_.openCount() < set_.counters().size(); }

    /// A refusal goes before the gap that it causes, since it has a remedy.
    SourceStatus statusWith(const Gap* gap) const
    {
        return gap == nullptr ? working_ : SourceStatus::from("dram", refusal_.value_or(*gap));
    }

    void addMissingSplit(Batch& batch) const
    {
        if (found_.empty() || found_.front().traffic != Traffic::Both) {
            addSplit(allSockets, *unavailable_, *unavailable_, method(), batch);
        }
    }

    void reopenIfDue(Nanoseconds now)
    {
        const Nanoseconds age = now - openedAt_;
        const bool retry = age >= retryPause && (unavailable_ || set_.stalled() || (openError_ && incomplete()));
        const bool worn = age >= saturationPause && !unavailable_ && set_.counters().front().source.saturates;
        bool changed = retry && machine_.root.list(pmuFolder).valueOr({}) != pmus_;
        if (retry || (!unavailable_ && now - checkedAt_ >= hotplugCheckPause)) {
            checkedAt_ = now;
            changed = changed || onlineCpus() != online_;
        }
        if (changed) {
            discover();
        }
        if (changed || retry || worn) {
            open(now);
        }
    }

    void reportCounters(const Tick& tick, Batch& batch)
    {
        const std::span<const DramCounter> counters = set_.counters();
        if (tick.baseline) {
            const Gap gap = coverageGap(set_.openCount(), counters.size());
            batch.statuses.push_back(statusWith(incomplete() ? &gap : nullptr));
            return;
        }
        set_.read();
        const DramUsage usage = measureBandwidth(set_.intervals());
        const Method used{counters.front().source.name};
        const auto add = [&](const std::string& device, const Bandwidth& bandwidth) {
            batch.add("dram.total", {.device = device}, bandwidth.total, used);
            if (counters.front().traffic != Traffic::Both) {
                addSplit(device, bandwidth.read, bandwidth.write, used, batch);
            }
        };
        add(allSockets, usage.machine);
        for (const auto& [socket, bandwidth] : usage.sockets) {
            add(fmt::format("socket{}", socket), bandwidth);
        }
        addPeak(tick, batch);
        batch.add("dram.coverage", {.device = allSockets}, usage.coverage, used);
        batch.add("dram.scheduled", {.device = allSockets}, usage.scheduled, used);
        batch.statuses.push_back(statusWith(usage.machine.total.gap()));
    }

    /// Where there are better counters that did not open, the status still says why and what to do.
    void reportResctrl(const Tick& tick, Nanoseconds now, Batch& batch)
    {
        SourceStatus status = SourceStatus::working("dram", "resctrl, approximate, total only");
        if (!tick.baseline) {
            const Reading total = resctrl_.measure(machine_.root, now);
            batch.add("dram.total", {.device = allSockets}, total, {"resctrl"});
            addPeak(tick, batch);
            if (total.gap() != nullptr) {
                status = SourceStatus::from("dram", *total.gap());
            }
        }
        if (!missing_) {
            addMissingSplit(batch);
            status = SourceStatus::from("dram", *unavailable_->gap());
            status.detail += ", so there is only resctrl's approximate total";
        }
        batch.statuses.push_back(std::move(status));
    }

    /// Only beside a measurement: alone, it would turn the track's notice into an empty chart.
    void addPeak(const Tick& tick, Batch& batch)
    {
        if (tick.options.dramPeak) {
            batch.add("dram.peak", {.device = allSockets}, *tick.options.dramPeak, {"set by the user"});
            return;
        }
        // Never fewer than before: counters that were just reopened may not have seen traffic yet.
        const int active = std::max(activeChannels_, activeChannels(set_.intervals()));
        if (!estimate_ || active != activeChannels_) {
            activeChannels_ = active;
            const int sockets = std::max({hardware().packages, socketCount(found_), 1});
            const int perSocket = found_.empty() ? 0 : found_.front().source.maxChannels;
            const PeakEstimate estimate =
                estimatePeak(hardware().slots, {hardware().cpu.vendor, sockets, sockets * perSocket, active});
            estimate_ = estimate.bytesPerSecond;
            logIfNew(loggedPeak_, "DRAM peak: " + estimate.basis);
        }
        batch.add("dram.peak", {.device = allSockets}, *estimate_, {"estimate from SMBIOS"});
    }

    Machine machine_;
    PerfCounterOpener opener_;

    // What discovery saw and found.
    KeptFile onlineFile_{"/sys/devices/system/cpu/online"};
    std::string buffer_;
    std::string online_;
    std::vector<std::string> pmus_;
    std::vector<DramCounter> found_;
    std::optional<Gap> missing_; ///< Set if there is nothing to open.

    CounterSet set_;
    std::error_code openError_;
    SourceStatus working_;
    std::optional<Gap> refusal_;         ///< Set if the kernel refused some counters while others are open.
    std::optional<Reading> unavailable_; ///< The gap to report while no counter is open.
    ResctrlTotal resctrl_;               ///< Used only while no counter is open.
    Nanoseconds openedAt_{};
    Nanoseconds checkedAt_{};

    std::optional<MemoryHardware> hardware_; ///< Read only on a machine that has something to measure with.
    std::optional<Reading> estimate_;
    int activeChannels_ = 0;

    std::string loggedPlatform_;
    std::string loggedCounters_;
    std::string loggedPeak_;
};

} // namespace

std::unique_ptr<Collector> makeDramCollectorWith(const Machine& machine, PerfCounterOpener opener)
{
    return std::make_unique<DramCollector>(machine, std::move(opener));
}

} // namespace loadline

#include "core/collect/probe/probe_collector.h"

#include "core/collect/probe/descriptor_search.h"
#include "core/collect/probe/probe_meter.h"
#include "core/collect/read_failure.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace loadline {
namespace {

// Each of these two is shared out among the processes.
constexpr double maxCheckpointsPerSecond = 4000;
constexpr std::size_t oldDescriptorsPerLook = 1024;

constexpr std::size_t fewestOldDescriptors = 16;
constexpr std::size_t maxCandidates = 32;

class ProbeCollector final : public Collector {
public:
    explicit ProbeCollector(Machine machine) : machine_(std::move(machine)) {}

    void collect(const Tick& tick, Batch& batch) override
    {
        const Nanoseconds now = machine_.clock->monotonic();
        ++round_;
        std::size_t probed = 0;
        for (const WatchedProcess& watched : tick.watched) {
            Process& process = processes_[watched.id];
            process.round = round_;
            if (watched.ranExec && process.meter) {
                process.meter->retireClosed(machine_.root);
            }
            search(process, watched, tick);
            probed += process.meter ? 1 : 0;
        }
        const double share = maxCheckpointsPerSecond / static_cast<double>(std::max<std::size_t>(probed, 1));
        std::optional<Gap> problem;
        for (auto& [id, process] : processes_) {
            problem = problem ? problem : process.problem;
            if (process.meter) {
                measure(process, tick.baseline, share, batch);
            }
            process.measuredAt = machine_.clock->monotonic();
        }
        std::erase_if(processes_, [this](const auto& entry) { return entry.second.round != round_; });
        collectedAt_ = now;
        batch.statuses.push_back(problem ? SourceStatus::from("probe", *problem)
                                         : SourceStatus::working("probe", workingText(probed)));
    }

private:
    struct Process {
        DescriptorSearch search;
        std::unique_ptr<ProbeMeter> meter;
        std::optional<Gap> problem;
        std::optional<Nanoseconds> measuredAt;
        std::uint64_t round = 0; ///< The last in which it was alive and watched.
    };

    static std::string workingText(std::size_t probed)
    {
        return probed == 0 ? "no probe was found in a watched process"
                           : fmt::format("{} {} a probe", probed, probed == 1 ? "process has" : "processes have");
    }

    void measure(Process& process, bool baseline, double share, Batch& batch) const
    {
        if (baseline) {
            process.meter->takeBaseline();
            return;
        }
        if (process.round != round_) {
            process.meter->prepareLastRead();
        }
        process.meter->measure(*machine_.clock, process.measuredAt.value_or(collectedAt_), share, batch);
    }

    void search(Process& process, const WatchedProcess& watched, const Tick& tick) const
    {
        // Another user's descriptors are closed to us, which is no fault: few programs have a probe.
        auto paths = process.search
                         .look(machine_, watched, tick.interval,
                               std::max(fewestOldDescriptors, oldDescriptorsPerLook / tick.watched.size()))
                         .valueOr({});
        paths.resize(std::min(paths.size(), maxCandidates));
        if (!paths.empty()) {
            process.problem.reset();
        }
        for (const std::string& path : paths) {
            const std::error_code error = open(process, watched.id, path);
            if (error == std::errc::not_supported) {
                process.problem = Gap{GapReason::Partial, "a program's probe is of another version",
                                      "Use the probe that came with this Loadline."};
            } else if (error == std::errc::bad_message) {
                process.search.retry(path); // It may still be in the making.
            } else if (error && error != std::errc::wrong_protocol_type && !isAbsence(error)) {
                process.problem = gapForRead("a program's probe", error);
                process.problem->reason = GapReason::Partial;
                process.search.retry(path);
            }
        }
    }

    std::error_code open(Process& process, TaskId id, const std::string& path) const
    {
        auto file = MemoryFile::open(machine_.root, path);
        if (!file || (process.meter && process.meter->holds(file->inode()))) {
            return file.error();
        }
        BlockReader reader(std::move(*file));
        const auto contents = reader.read(0);
        // A forked child can still hold its parent's block.
        if (contents && contents->owner == DescriptorSearch::innermostPid(machine_.root, id.id)) {
            if (!process.meter) {
                process.meter = std::make_unique<ProbeMeter>(id);
            }
            process.meter->adopt(std::move(reader), path);
        }
        return contents.error();
    }

    Machine machine_;
    std::map<TaskId, Process> processes_;
    std::uint64_t round_ = 0;
    Nanoseconds collectedAt_{};
};

} // namespace

std::unique_ptr<Collector> makeProbeCollector(const Machine& machine)
{
    return std::make_unique<ProbeCollector>(machine);
}

} // namespace loadline

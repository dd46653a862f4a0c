#include "core/analysis/findings/job_load.h"

#include <algorithm>
#include <set>

namespace loadline {
namespace {

Profile highest(const Scope& scope, const SeriesList& list)
{
    Profile most(scope.windows());
    for (const SeriesInfo* series : list) {
        std::ranges::transform(most, scope.means(series), most.begin(),
                               [](const auto& a, const auto& b) { return std::max(a, b); });
    }
    return most;
}

/// A CSV does not state the number, but has readings for each that is online.
int logicalCpusOf(const Scope& scope)
{
    if (const int stated = scope.snapshot().recording().logicalCpus; stated > 0) {
        return stated;
    }
    return static_cast<int>(std::ranges::count_if(scope.series("cpu.utilization"), [&](const SeriesInfo* info) {
        return !info->subject.part.empty() && hasValues(scope.means(info));
    }));
}

struct GpuUsers {
    std::set<std::string> job;
    std::set<std::string> others;
};

/// In a container the driver reports ids that match no process. Those may be the job's, so they count for neither side.
GpuUsers gpuUsers(const Directory& directory)
{
    GpuUsers users;
    for (const auto& [id, info] : directory.series()) {
        const ProcessInfo* process = info.subject.device.empty() ? nullptr : directory.process(info.subject.process);
        if (process == nullptr || process->name.empty()) {
            continue;
        }
        auto& devices = process->watched ? users.job : users.others;
        devices.insert(info.subject.device);
        if (const DeviceInfo* device = directory.device(info.subject.device); device && !device->parent.empty()) {
            devices.insert(device->parent);
        }
    }
    return users;
}

} // namespace

JobLoad::JobLoad(const Scope& scope)
    : cpus(logicalCpusOf(scope)),
      cpuSeries(scope.series(scope.series("tree.cpu").empty() ? "process.cpu" : "tree.cpu")),
      cpu(scope.total(cpuSeries)),
      limit(scope.means(scope.find("watched.cpu.limit"))),
      idle(scope.means(scope.find("cpu.utilization"))),
      throttled(highest(scope, scope.series("cgroup.cpu.throttled")))
{
    for (std::optional<double>& value : idle) {
        value = value && cpus > 0 ? std::optional((100 - *value) * cpus) : std::nullopt;
    }

    const GpuUsers users = gpuUsers(scope.directory());
    usesGpu = !users.job.empty();
    SeriesList gpus = scope.series("gpu.utilization");
    std::erase_if(gpus, [&](const SeriesInfo* info) {
        return usesGpu ? !users.job.contains(info->subject.device) : users.others.contains(info->subject.device);
    });
    gpu = highest(scope, gpus);

    if (!hasValues(cpu)) {
        missing = cpuSeries.empty() ? "no process was watched" : "no watched process was measured in this range";
    }
}

std::vector<Share> largestShares(const Scope& scope, const SeriesList& list, const Stretch& stretch, double least)
{
    std::vector<Share> shares;
    for (const SeriesInfo* series : list) {
        Profile profile = scope.total({series});
        std::ranges::replace(profile, std::optional<double>(), std::optional(0.0));
        if (const double mean = meanOver(profile, stretch).value_or(0); mean >= least) {
            shares.push_back({series, mean, std::move(profile)});
        }
    }
    std::ranges::sort(shares, std::greater{}, &Share::mean);
    return shares;
}

} // namespace loadline

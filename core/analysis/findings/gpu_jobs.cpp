#include "core/analysis/findings/gpu_jobs.h"

#include <fmt/format.h>

#include <algorithm>

namespace loadline {
namespace {

// Many programs open a GPU and never give it work. One that stays under both of these does not use it.
constexpr double leastMemory = 128.0 * (1 << 20);
constexpr double leastUtilization = 5;

/// A GPU's processes are read this seldom, so their series end before the recording does.
constexpr Nanoseconds slowestReading = std::chrono::seconds{2};
constexpr std::size_t mostNames = 3;

std::string gpuName(const Scope& scope, const DeviceInfo& device)
{
    return device.parent.empty()
               ? scope.nameOf({.device = device.id})
               : fmt::format("instance {} of {}", device.index, scope.nameOf({.device = device.parent}));
}

/// A GPU that is split lists its instances' processes too, but only an instance's figures say anything about them.
bool isSplit(const Directory& directory, const DeviceInfo& device)
{
    return std::ranges::any_of(directory.devices(), [&](const auto& each) { return each.second.parent == device.id; });
}

void markHeld(const Scope& scope, const SeriesInfo& series, std::vector<bool>& held)
{
    auto life = scope.snapshot().lifetime(series.id);
    if (!life) {
        return;
    }
    life->to = std::min(life->to + slowestReading,
                        scope.directory().exitTime(series.subject.process).value_or(Nanoseconds::max()));
    for (std::size_t index = 0; index < held.size(); ++index) {
        const TimeRange window = scope.window(index);
        held[index] = held[index] || life->contains(window.from + window.length() / 2);
    }
}

/// Fills in when the job held the GPU, and says whether it used it.
bool findUse(const Scope& scope, const GpuJob& job, JobGpu& gpu)
{
    std::optional<double> memory;
    for (const std::string_view id : {"process.gpu.memory", "process.gpu.memory.system"}) {
        for (const SeriesInfo* series : seriesOn(scope, job, gpu, id)) {
            markHeld(scope, *series, gpu.held);
            if (const Summary summary = scope.snapshot().statistics(series->id, scope.range()); summary.count > 0) {
                memory = std::max(memory.value_or(0), summary.maximum);
            }
        }
    }
    gpu.memory = memory.value_or(0);
    bool works = false;
    for (const SeriesInfo* series : seriesOn(scope, job, gpu, "process.gpu.utilization")) {
        markHeld(scope, *series, gpu.held);
        works = works || scope.snapshot().statistics(series->id, scope.range()).maximum >= leastUtilization;
    }
    // Some drivers, as under WSL, list a process without any figures.
    return std::ranges::count(gpu.held, true) > 0 && (works || !memory || *memory >= leastMemory);
}

GpuJob jobOf(const Scope& scope, std::set<TaskId> processes)
{
    GpuJob job{std::move(processes), {}};
    for (const auto& [id, device] : scope.directory().devices()) {
        JobGpu gpu{.device = &device, .held = std::vector<bool>(scope.windows(), job.processes.empty())};
        if (isSplit(scope.directory(), device) || (!job.processes.empty() && !findUse(scope, job, gpu))) {
            continue;
        }
        gpu.name = gpuName(scope, device);
        gpu.utilization = scope.find("gpu.utilization", gpu.subject());
        gpu.busy = scope.means(gpu.utilization);
        for (std::size_t index = 0; index < scope.windows(); ++index) {
            gpu.busy[index] = gpu.held[index] ? gpu.busy[index] : std::nullopt;
        }
        job.gpus.push_back(std::move(gpu));
    }
    std::ranges::stable_sort(job.gpus, {}, [](const JobGpu& gpu) { return gpu.device->index; });
    return job;
}

const ProcessInfo& watchedRootOf(const Directory& directory, const ProcessInfo& process)
{
    const ProcessInfo* root = &process;
    // Bounded, since a damaged file may hold a circle of parents.
    constexpr int deepest = 64;
    for (int depth = 0; depth < deepest; ++depth) {
        const ProcessInfo* parent = directory.process(root->parent);
        if (parent == nullptr || !parent->watched) {
            break;
        }
        root = parent;
    }
    return *root;
}

} // namespace

std::vector<GpuJob> gpuJobs(const Scope& scope)
{
    std::map<std::pair<TaskId, std::string>, std::set<TaskId>> families;
    for (const auto& [id, process] : scope.directory().processes()) {
        if (process.watched) {
            const ProcessInfo& root = watchedRootOf(scope.directory(), process);
            families[{root.parent, root.name}].insert(id);
        }
    }
    if (families.empty()) {
        families.try_emplace({});
    }
    std::vector<GpuJob> jobs;
    for (auto& [key, processes] : families) {
        if (GpuJob job = jobOf(scope, std::move(processes)); !job.gpus.empty()) {
            jobs.push_back(std::move(job));
        }
    }
    return jobs;
}

GpuJob wholeGpuJob(const Scope& scope)
{
    std::set<TaskId> watched;
    for (const auto& [id, process] : scope.directory().processes()) {
        if (process.watched) {
            watched.insert(id);
        }
    }
    return jobOf(scope, std::move(watched));
}

std::string whyNoGpu(const Scope& scope)
{
    return scope.directory().devices().empty() ? "no GPU was recorded" : "no watched process was seen to use a GPU";
}

std::string whyNoUtilization(const Scope& scope, const GpuJob& job)
{
    if (job.gpus.empty()) {
        return whyNoGpu(scope);
    }
    const bool known = std::ranges::any_of(job.gpus, hasValues, &JobGpu::busy);
    return known ? "" : scope.whyMissing("gpu.utilization", "GPU utilization");
}

SeriesList seriesOn(const Scope& scope, const GpuJob& job, const JobGpu& gpu, std::string_view metricId)
{
    SeriesList list = scope.series(metricId, "");
    std::erase_if(list, [&](const SeriesInfo* series) {
        return series->subject.device != gpu.device->id || !job.processes.contains(series->subject.process);
    });
    return list;
}

std::optional<AffectedGpus> affectedGpus(const Scope& scope, const GpuJob& job,
                                         const std::function<bool(std::size_t, std::size_t)>& holds)
{
    const auto stretch = scope.stretchWhere([&](std::size_t window) {
        bool any = false;
        for (std::size_t gpu = 0; gpu < job.gpus.size() && !any; ++gpu) {
            any = job.gpus[gpu].held[window] && holds(gpu, window);
        }
        return any;
    });
    std::vector<std::size_t> gpus;
    std::vector<std::string> names;
    for (std::size_t gpu = 0; stretch && gpu < job.gpus.size(); ++gpu) {
        std::size_t count = 0;
        for (std::size_t window = stretch->first; window < stretch->end; ++window) {
            count += job.gpus[gpu].held[window] && holds(gpu, window) ? 1 : 0;
        }
        if (2 * count >= stretch->end - stretch->first) {
            gpus.push_back(gpu);
            names.push_back(job.gpus[gpu].name);
        }
    }
    if (gpus.empty()) {
        return std::nullopt;
    }
    std::string text = fewOf(names);
    return AffectedGpus{*stretch, std::move(gpus), std::move(text)};
}

Profile evenedOut(const Profile& profile)
{
    constexpr std::size_t reach = 2;
    Profile even(profile.size());
    for (std::size_t index = 0; index < profile.size(); ++index) {
        if (profile[index]) {
            even[index] =
                meanOver(profile, {index - std::min(index, reach), std::min(index + reach + 1, profile.size()), {}});
        }
    }
    return even;
}

std::string fewOf(const std::vector<std::string>& names)
{
    const std::size_t shown = names.size() == mostNames + 1 ? names.size() : std::min(names.size(), mostNames);
    std::string text;
    for (std::size_t index = 0; index < shown; ++index) {
        text += index == 0 ? "" : index + 1 == names.size() ? " and " : ", ";
        text += names[index];
    }
    return shown < names.size() ? fmt::format("{} and {} more", text, names.size() - shown) : text;
}

std::optional<double> addMean(Finding& finding, const Scope& scope, const SeriesInfo* series, const Stretch& stretch,
                              std::string label)
{
    const auto mean = meanOver(scope.means(series), stretch);
    if (mean) {
        finding.evidence.push_back({std::move(label), *mean, std::string(series->metric->unit), {series->id}});
    }
    return mean;
}

} // namespace loadline

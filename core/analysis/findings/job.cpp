#include "core/analysis/findings/job.h"

#include "core/analysis/findings/names.h"

#include <algorithm>
#include <set>

namespace loadline {
namespace {

// Many programs open a GPU and never give it work. One that stays under both of these does not use it.
constexpr double minGpuMemory = 128.0 * (1 << 20);
constexpr double minGpuLoad = 5;
/// Of a GPU's load. With less, it is other programs that keep the GPU busy.
constexpr double minOwnShareOfLoad = 0.4;
/// In %. Less may be a display, or the skew between two readings.
constexpr double minLoadOfOthers = 20;
/// Of the memory in use. What the driver lists for no process is another container's.
constexpr double maxHiddenShareOfMemory = 0.5;

/// In seconds. The kernel counts a thread as waiting from the moment it is woken, also while an idle core is still
/// coming out of its sleep. That takes 50 to 200 µs in a virtual machine.
constexpr double wakeUpLatency = 250e-6;
/// In %. A thread that waits for more of its time stands in a queue, however often it wakes.
constexpr double maxWaitOfWakeUps = 5;
/// Of the job's CPU, and of one core at least. With this much to spare, a thread that wakes finds an idle core.
constexpr double minSpareShare = 0.5;

constexpr Quantity withoutProcessFigures{"Without figures for the job's processes", Unit::One};

/// A CSV does not state the number, but has readings for each that is online.
int logicalCpusOf(const Slice& slice)
{
    if (const int stated = slice.recording().logicalCpus; stated > 0) {
        return stated;
    }
    return static_cast<int>(std::ranges::count_if(slice.series("cpu.utilization"), [&](const RecentSeries* series) {
        return !series->subject().part.empty() && slice.mean(series);
    }));
}

/// The series of the processes on one GPU.
struct GpuUsers {
    RecentList memory;
    RecentList load;

    template <typename Predicate>
    GpuUsers where(const Predicate& wanted) const
    {
        GpuUsers some;
        std::ranges::copy_if(memory, std::back_inserter(some.memory), wanted);
        std::ranges::copy_if(load, std::back_inserter(some.load), wanted);
        return some;
    }
    bool empty() const { return memory.empty() && load.empty(); }
};

GpuUsers allGpuUsers(const Slice& slice)
{
    GpuUsers users{slice.everySeries("process.gpu.memory"), slice.everySeries("process.gpu.utilization")};
    std::ranges::copy(slice.everySeries("process.gpu.memory.system"), std::back_inserter(users.memory));
    // Once a process has been matched, it is known to be on no other GPU. A CSV does not show where such gaps end.
    std::set<TaskId> matched;
    std::set<std::pair<TaskId, std::string_view>> measured;
    for (const RecentSeries* series : users.memory) {
        if (slice.mean(series)) {
            matched.insert(series->subject().process);
            measured.emplace(series->subject().process, series->subject().device);
        }
    }
    return users.where([&](const RecentSeries* series) {
        const Subject& subject = series->subject();
        return !matched.contains(subject.process) || measured.contains({subject.process, subject.device}) ||
               slice.mean(series);
    });
}

/// In a container the driver reports ids that match no process. Those may be the job's.
bool isOfNamedProcess(const RecentSeries* series)
{
    return series->process != nullptr && !series->process->name.empty();
}

bool isApproximate(const RecentSeries* series)
{
    return series->last && series->last->qualifier() == Qualifier::Approximate;
}

bool isDenied(const RecentSeries* series)
{
    return series->last && series->last->gap() != nullptr && series->last->gap()->reason == GapReason::Denied;
}

/// For a job whose own share is not known.
bool showsWorkOfOthers(const Job& job, const JobGpu& gpu, const GpuUsers& all, const GpuUsers& own)
{
    const GpuUsers others = all.where([&](const RecentSeries* series) {
        return (isOfNamedProcess(series) || !gpu.wholeOnly) && std::ranges::count(own.load, series) == 0;
    });
    if (gpu.busyAround && job.around.total(others.load) > (1 - minOwnShareOfLoad) * *gpu.busyAround) {
        return true;
    }
    const auto used = job.slice.mean(job.slice.find("gpu.memory.used", gpu.subject()));
    const auto listed = job.slice.total(all.memory);
    return used && listed && *used - *listed > std::max(maxHiddenShareOfMemory * *used, 8 * minGpuMemory);
}

JobGpu describeGpu(const Job& job, const DeviceInfo& device)
{
    JobGpu gpu{.device = &device};
    const Subject subject = gpu.subject();
    gpu.name = nameOf(job.slice.directory(), subject);
    gpu.utilization = job.slice.find("gpu.utilization", subject);
    gpu.busy = job.slice.mean(gpu.utilization);
    gpu.busyAround = job.around.mean(gpu.utilization);
    gpu.memory = job.slice.mean(job.slice.find("gpu.memory.used", subject)).value_or(0);
    return gpu;
}

/// None if the processes of `own` merely have it open.
std::optional<JobGpu> usedGpu(const Job& job, const DeviceInfo& device, const GpuUsers& all, const GpuUsers& own)
{
    const auto hasWorked = [](const RecentSeries* load) { return load != nullptr && load->peak >= minGpuLoad; };
    JobGpu gpu = describeGpu(job, device);
    const auto memory = job.slice.total(own.memory);
    gpu.ownLoad = job.around.total(own.load);
    gpu.wholeOnly = !memory && !gpu.ownLoad;
    gpu.memory = memory.value_or(gpu.memory);
    // A process whose files may not be read has that gap on every GPU, whichever it holds.
    if (gpu.wholeOnly && std::ranges::all_of(own.memory, isDenied) && std::ranges::all_of(own.load, isDenied)) {
        return std::nullopt;
    }
    const bool works = gpu.ownLoad ? std::ranges::any_of(own.load, hasWorked) : !memory && hasWorked(gpu.utilization);
    if (!works && gpu.memory < minGpuMemory && (memory || gpu.busy)) {
        return std::nullopt;
    }
    if (gpu.ownLoad) {
        const double busy = gpu.busyAround.value_or(0);
        const bool isOwn = *gpu.ownLoad >= minOwnShareOfLoad * busy || busy < minLoadOfOthers;
        const bool guessed = std::ranges::any_of(own.load, isApproximate); // As a match by elimination is.
        gpu.work = !isOwn ? JobGpu::Work::Others : guessed ? JobGpu::Work::Unknown : JobGpu::Work::Job;
    } else if (showsWorkOfOthers(job, gpu, all, own)) {
        gpu.work = JobGpu::Work::Others;
    }
    return gpu;
}

void addGpu(std::vector<GpuJob>& jobs, const std::optional<Family>& family, JobGpu gpu)
{
    const auto known = std::ranges::find(jobs, family, &GpuJob::family);
    std::vector<JobGpu>& gpus = (known != jobs.end() ? *known : jobs.emplace_back(GpuJob{family, {}})).gpus;
    const auto place =
        std::ranges::upper_bound(gpus, gpu.device->index, {}, [](const JobGpu& each) { return each.device->index; });
    gpus.insert(place, std::move(gpu));
}

void addGpuOfFamilies(Job& job, const DeviceInfo& device, const GpuUsers& users)
{
    GpuUsers watched = users.where(std::mem_fn(&RecentSeries::watched));
    while (!watched.empty()) {
        const Family family = job.familyOf(*(watched.memory.empty() ? watched.load : watched.memory).front()->process);
        const auto inFamily = [&](const RecentSeries* series) { return job.familyOf(*series->process) == family; };
        if (auto gpu = usedGpu(job, device, users, watched.where(inFamily))) {
            addGpu(job.gpuJobs, family, std::move(*gpu));
        }
        watched = watched.where(std::not_fn(inFamily));
    }
}

} // namespace

void JobGpu::note(Tally& tally) const
{
    tally.add(gpuUtilization, busy, {utilization}, name);
    if (wholeOnly) {
        tally.add(withoutProcessFigures, 1, {}, name);
    }
}

std::string_view indirectEvidence(const Tally& tally)
{
    return tally.mostly(withoutProcessFigures) ? wholeGpuNote : "";
}

bool isSplit(const Directory& directory, const DeviceInfo& device)
{
    return std::ranges::any_of(directory.devices(), [&](const auto& each) { return each.second.parent == device.id; });
}

Job::Job(const Slice& now, bool watching)
    : slice(now),
      around(now.widened()),
      cpus(logicalCpusOf(now)),
      cpuSeries(now.series("tree.cpu")),
      waitSeries(now.series("thread.wait")),
      wait(now.total(waitSeries)),
      limit(now.mean(now.find("watched.cpu.limit"))),
      watching_(watching)
{
    if (cpuSeries.empty()) {
        cpuSeries = slice.series("process.cpu");
    }
    cpu = slice.total(cpuSeries);
    if (const auto machine = slice.mean(slice.find("cpu.utilization")); machine && cpus > 0) {
        idle = (100 - *machine) * cpus;
    }
    for (const RecentSeries* series : slice.series("cgroup.cpu.throttled")) {
        throttled = std::max(throttled, slice.mean(series));
    }

    const GpuUsers everyone = allGpuUsers(slice);
    std::optional<double> unclaimed; // The load of the busiest GPU that no other program is known to use.
    for (const auto& entry : slice.directory().devices()) {
        const DeviceInfo& device = entry.second;
        if (isSplit(slice.directory(), device)) {
            continue;
        }
        const GpuUsers users =
            everyone.where([&](const RecentSeries* series) { return series->subject().device == device.id; });
        if (!watching) {
            addGpu(gpuJobs, std::nullopt, describeGpu(*this, device));
        } else if (users.where(isOfNamedProcess).empty()) {
            unclaimed = std::max(unclaimed, slice.mean(slice.find("gpu.utilization", {.device = device.id})));
        } else {
            addGpuOfFamilies(*this, device, users);
        }
    }
    gpuLoad = gpuJobs.empty() ? unclaimed : std::nullopt;
    for (const GpuJob& job : gpuJobs) {
        for (const JobGpu& gpu : job.gpus) {
            gpuLoad = std::max(gpuLoad, gpu.work == JobGpu::Work::Others && gpu.ownLoad ? gpu.ownLoad : gpu.busy);
        }
    }
}

double Job::waitInQueue() const
{
    if (!wait || !cpu || !idle || !limit || std::min(*idle, *limit - *cpu) < minSpareShare * std::max(*cpu, 100.0)) {
        return wait.value_or(0);
    }
    RecentList brief = waitSeries;
    std::erase_if(brief, [this](const RecentSeries* series) { return slice.share(series) > maxWaitOfWakeUps; });
    return *wait - std::min(slice.total(brief).value_or(0), 100 * wakeUpLatency * wakeUpsOf(brief));
}

double Job::wakeUpsOf(const RecentList& threads) const
{
    std::set<TaskId> ids;
    for (const RecentSeries* series : threads) {
        ids.insert(series->subject().thread);
    }
    RecentList switches = slice.series("thread.switches.voluntary");
    std::erase_if(switches, [&](const RecentSeries* series) { return !ids.contains(series->subject().thread); });
    return slice.total(switches).value_or(0);
}

std::vector<const JobGpu*> Job::gpus() const
{
    std::vector<const JobGpu*> all;
    for (const GpuJob& job : gpuJobs) {
        for (const JobGpu& gpu : job.gpus) {
            if (std::ranges::count(all, gpu.device, &JobGpu::device) == 0) {
                all.push_back(&gpu);
            }
        }
    }
    return all;
}

Family Job::familyOf(const ProcessInfo& process) const
{
    const ProcessInfo* root = &process;
    // Bounded, since a damaged file may hold a circle of parents.
    constexpr int maxDepth = 64;
    for (int depth = 0; depth < maxDepth; ++depth) {
        const ProcessInfo* parent = slice.directory().process(root->parent);
        if (parent == nullptr || !parent->watched) {
            break;
        }
        root = parent;
    }
    return {root->parent, root->name};
}

std::string Job::nameOf(const RecentSeries& series) const
{
    return loadline::nameOf(slice.directory(), series.subject());
}

std::string Job::whyNoCpu() const
{
    if (cpu) {
        return {};
    }
    return watching_ ? "no watched process was measured in this range" : "no process was watched";
}

std::string Job::whyNoGpu() const
{
    if (!gpuJobs.empty()) {
        return {};
    }
    // A series with no device says why a driver has not named its GPUs.
    const RecentSeries* driver = slice.find("gpu.utilization");
    return driver != nullptr ? whyNoValue("the GPUs", driver->last) : whyNoGpuOfJob(slice.directory());
}

std::string Job::whyNoUtilization() const
{
    const std::vector<const JobGpu*> all = gpus();
    if (all.empty()) {
        return whyNoGpu();
    }
    if (std::ranges::any_of(all, [](const JobGpu* gpu) { return gpu->busy.has_value(); })) {
        return {};
    }
    const RecentSeries* series = all.front()->utilization;
    return whyNoValue("GPU utilization", series != nullptr ? series->last : std::nullopt);
}

} // namespace loadline

#pragma once

#include "core/analysis/findings/tally.h"

namespace loadline {

/// With its GPU this busy, in %, a job is not held back by what its threads wait for.
constexpr double gpuKeptFed = 80;
/// With this share of its periods throttled, in %, a quota may be why threads wait or do little.
constexpr double noticeableThrottling = 5;

constexpr Quantity jobCpu{"CPU of the job", Unit::Percent};
constexpr Quantity threadCpu{"CPU of ", Unit::Percent};
constexpr Quantity gpuUtilization{"Utilization of ", Unit::Percent};

/// A tree of watched processes, or several whose roots have one parent and one name, as a launcher's ranks do.
using Family = std::pair<TaskId, std::string_view>;

/// A GPU, or a part of one, that a job uses.
struct JobGpu {
    /// Whose work keeps it busy.
    enum class Work : std::uint8_t { Job, Others, Unknown };

    const DeviceInfo* device = nullptr;
    std::string name;
    const RecentSeries* utilization = nullptr;
    std::optional<double> busy;
    std::optional<double> busyAround; ///< Over the widened slice.
    Work work = Work::Unknown;
    std::optional<double> ownLoad; ///< The job's share of it, over the widened slice.
    double memory = 0;             ///< The job's or, with no such figure, all that is used; 0 if unknown.
    bool wholeOnly = false;        ///< The job holds it, but the driver has no figures for the job's processes.

    Subject subject(std::string part = {}) const { return {.device = device->id, .part = std::move(part)}; }
    /// Adds its utilization to `tally`.
    void note(Tally& tally) const;
};

/// One family's GPUs, in order of their numbers.
struct GpuJob {
    std::optional<Family> family; ///< None if no process is watched, so that all GPUs count.
    std::vector<JobGpu> gpus;
};

/// The watched processes within one slice: what several rules weigh. CPU figures are in % of one core.
struct Job {
    /// `watching` is whether the recording has had a watched process.
    Job(const Slice& now, bool watching);

    Slice slice;
    Slice around; ///< The widened slice.

    int cpus; ///< The machine's logical ones; 0 if unknown.
    RecentList cpuSeries;
    std::optional<double> cpu;
    RecentList waitSeries;
    std::optional<double> wait;      ///< For a core, summed over the threads.
    std::optional<double> limit;     ///< What affinity and quotas allow.
    std::optional<double> idle;      ///< What the whole machine leaves unused.
    std::optional<double> throttled; ///< Of the cgroup that is throttled the most; none without a quota.

    std::vector<GpuJob> gpuJobs;
    std::optional<double> gpuLoad; ///< On the busiest GPU that may be the job's.

    bool gpuFed() const { return gpuLoad >= gpuKeptFed; }
    bool underQuota() const { return throttled >= noticeableThrottling; }
    /// The part of `wait` that comes from a lack of cores. The rest is the latency of wake-ups onto idle ones.
    double waitInQueue() const;
    /// In a second, summed over the threads that these series are about.
    double wakeUpsOf(const RecentList& threads) const;
    /// The GPUs of all families, each once.
    std::vector<const JobGpu*> gpus() const;
    Family familyOf(const ProcessInfo& process) const;
    std::string nameOf(const RecentSeries& series) const;

    // Each says why a rule cannot be checked, or is empty.
    std::string whyNoCpu() const;
    std::string whyNoGpu() const;
    std::string whyNoUtilization() const;

private:
    bool watching_;
};

/// A GPU that is split lists its parts' processes too, but only a part's figures say anything about them.
bool isSplit(const Directory& directory, const DeviceInfo& device);

/// Ends the summary of a finding whose GPUs were judged without figures for the job's processes.
constexpr std::string_view wholeGpuNote =
    " This goes by the whole GPU's figures, since the driver gives none for the job's processes.";
/// wholeGpuNote if it holds for the GPUs that were noted in `tally`, else nothing.
std::string_view indirectEvidence(const Tally& tally);

/// False for a GPU on which the job has only a stray context, and for one that others keep busy.
bool takesPart(const GpuJob& job, const JobGpu& gpu);
/// The utilization of the job's other GPUs of the same model, if `gpu` is far behind them. `busy` says over what time.
std::optional<double> peersAhead(const GpuJob& job, const JobGpu& gpu, std::optional<double> JobGpu::* busy);

} // namespace loadline

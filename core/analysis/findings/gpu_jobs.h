#pragma once

#include "core/analysis/findings/scope.h"

#include <set>

namespace loadline {

/// A GPU, or a MIG instance, that a job uses.
struct JobGpu {
    const DeviceInfo* device = nullptr;
    std::string name;
    const SeriesInfo* utilization = nullptr;
    std::vector<bool> held; ///< For each window, whether the job had it open.
    Profile busy;           ///< Its utilization while it was held.
    double memory = 0;      ///< The most that one of the job's processes had on it; 0 if unknown.

    Subject subject(std::string part = {}) const { return {.device = device->id, .part = std::move(part)}; }
};

struct GpuJob {
    std::set<TaskId> processes; ///< Empty if the recording watches none.
    std::vector<JobGpu> gpus;
};

/// The watched processes that use a GPU, with their relatives. A job is a tree of watched processes, or several whose
/// roots have one name and one parent, as a launcher's ranks do. With none watched, all GPUs make one job.
std::vector<GpuJob> gpuJobs(const Scope& scope);
/// All watched processes as one job.
GpuJob wholeGpuJob(const Scope& scope);

/// Why no GPU of the job has a utilization; empty if one has.
std::string whyNoUtilization(const Scope& scope, const GpuJob& job);
/// Why the job has no GPU.
std::string whyNoGpu(const Scope& scope);

/// The metric's series that are about the job's processes on this GPU.
SeriesList seriesOn(const Scope& scope, const GpuJob& job, const JobGpu& gpu, std::string_view metricId);

struct AffectedGpus {
    Stretch stretch;
    std::vector<std::size_t> gpus; ///< Positions in GpuJob::gpus; never empty.
    std::string names;             ///< "GPU 0 and GPU 1"
};

/// The stretch in which `holds` is true of some GPU, and the GPUs of which it is true for half of that or more.
std::optional<AffectedGpus> affectedGpus(const Scope& scope, const GpuJob& job,
                                         const std::function<bool(std::size_t gpu, std::size_t window)>& holds);

/// The mean of each window and the two on either side, so that a training step's bursts even out.
Profile evenedOut(const Profile& profile);

/// "a", "a and b", "a, b, c and 5 more"
std::string fewOf(const std::vector<std::string>& names);

/// Adds the mean of the series over the stretch, if it has one, and returns it.
std::optional<double> addMean(Finding& finding, const Scope& scope, const SeriesInfo* series, const Stretch& stretch,
                              std::string label);

/// For each window, the utilization of the job's other GPUs of the same model, if this one is far behind them.
Profile peersAhead(const GpuJob& job, const JobGpu& gpu);

} // namespace loadline

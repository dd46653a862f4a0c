#pragma once

#include "core/analysis/findings/scope.h"

namespace loadline {

/// With its GPU this busy, in %, a job is not held back by what its threads wait for.
constexpr double gpuKeptFed = 80;
/// With this share of its periods throttled, in %, a quota may be why threads wait or do little.
constexpr double noticeableThrottling = 5;

/// What the rules of the CPU and the disk all weigh. CPU figures are in % of one core.
struct JobLoad {
    explicit JobLoad(const Scope& scope);

    int cpus; ///< The machine's logical ones; 0 if unknown.
    SeriesList cpuSeries;
    Profile cpu;       ///< Of all watched processes.
    Profile limit;     ///< What affinity and quotas allow them.
    Profile idle;      ///< What the whole machine leaves unused.
    Profile throttled; ///< Of the cgroup that is throttled the most; none without a quota.
    Profile gpu;       ///< Of the busiest GPU that may be the job's.
    bool usesGpu = false;
    /// Why the rules cannot be checked, or empty.
    std::string missing;

    bool gpuFed(std::size_t window) const { return gpu[window].value_or(0) >= gpuKeptFed; }
    bool underQuota(std::size_t window) const { return throttled[window].value_or(0) >= noticeableThrottling; }
};

/// One series' part in a total.
struct Share {
    const SeriesInfo* series = nullptr;
    double mean = 0; ///< Over the whole stretch, also where its task did not exist.
    Profile profile;
};

/// The series that average `least` or more over `stretch`, the largest first.
std::vector<Share> largestShares(const Scope& scope, const SeriesList& list, const Stretch& stretch, double least);

} // namespace loadline

#include "core/analysis/findings/rule.h"

#include <fmt/format.h>

#include <algorithm>

namespace loadline {
namespace {

constexpr double minThrottled = 20; ///< % of the quota's periods.
// Others in the group may use the quota up while the job sleeps, so the job must use it or wait for it.
constexpr double minShareOfQuota = 0.5;
constexpr double minThrottledWait = 25; ///< % of one core.

constexpr Quantity throttledPeriods{"Throttled periods of ", Unit::Percent};
constexpr Quantity quotaSize{"Quota of ", Unit::Percent};

std::string judgeQuota(const Job& job, const Holds& holds)
{
    const Slice& slice = job.slice;
    if (!job.cpu) {
        return job.whyNoCpu();
    }
    if (slice.recording().kernel.starts_with("Windows")) {
        return "the limits of a Windows job object are not read";
    }
    if (!job.throttled) {
        // Without a quota there is no series, and the job's CPU limit shows that Loadline looked for one.
        if (!slice.series("cgroup.cpu.quota").empty()) {
            return slice.whyMissing("cgroup.cpu.quota", "the cgroup's throttling");
        }
        return job.limit ? "" : slice.whyMissing("watched.cpu.limit", "the CPU limit");
    }
    Tally* tally = nullptr;
    for (const RecentSeries* series : slice.series("cgroup.cpu.throttled")) {
        const RecentSeries* quotaSeries = slice.find("cgroup.cpu.quota", series->subject());
        const auto throttled = slice.mean(series);
        const auto quota = slice.mean(quotaSeries);
        if (throttled < minThrottled || !quota || job.gpuFed() ||
            (job.cpu < minShareOfQuota * *quota && job.wait < minThrottledWait)) {
            continue;
        }
        if (tally == nullptr) {
            tally = &holds({}, true);
            tally->add(jobCpu, job.cpu, job.cpuSeries);
        }
        tally->add(throttledPeriods, throttled, {series}, series->subject().part);
        tally->add(quotaSize, quota, {quotaSeries}, series->subject().part);
    }
    return {};
}

Verdict describeQuota(const std::string& /*key*/, const Tally& tally)
{
    // Ranks in groups of their own would repeat the same advice.
    const Figure& worst = *std::ranges::max(tally.usual(throttledPeriods), {}, &Figure::mean);
    Finding finding{.evidence = {worst.evidence()}};
    tally.cite(finding, quotaSize, worst.owner);
    tally.cite(finding, jobCpu);
    finding.summary = fmt::format(
        "The job was stopped in {:.0f} % of the periods of its cgroup's CPU quota, which is {:.0f} % of one core.",
        worst.mean, tally.mean(quotaSize, worst.owner).value_or(0));
    return Verdict::of(std::move(finding),
                       {{"Raise the quota (docker --cpus, a Kubernetes CPU limit, systemd's CPUQuota)."},
                        {"Or run no more threads than it has cores: thread pools are often sized by the machine.",
                         Advice::Pull::FewerThreads}});
}

} // namespace

const EpisodeRule cpuQuota{judgeQuota, describeQuota};

} // namespace loadline

#include "core/analysis/findings/job_load.h"
#include "core/analysis/findings/rule.h"
#include "core/model/units.h"

#include <fmt/format.h>

#include <algorithm>

namespace loadline {
namespace {

constexpr double leastDiskWait = 40; ///< % of one thread's time, summed over the threads; and no less than their CPU.
// The state "disk" is any uninterruptible wait, such as one for a driver's lock, so it needs a second witness.
constexpr double leastTraffic = 4096; ///< B/s.
constexpr double leastPressure = 10;  ///< %, where the job's traffic cannot be read.

/// States are sampled a few times a second, which is too coarse for one window alone.
std::optional<double> around(const Profile& profile, std::size_t at)
{
    return profile[at] ? meanOver(profile, {at == 0 ? 0 : at - 1, std::min(at + 2, profile.size()), {}}) : std::nullopt;
}

} // namespace

Verdict ioBound(const Scope& scope)
{
    const JobLoad job(scope);
    if (!job.missing.empty()) {
        return Verdict::cannotCheck(job.missing);
    }
    const SeriesList states = scope.series("thread.state", "disk");
    const Profile disk = scope.total(states);
    if (!hasValues(disk)) {
        // A thread that has only ever slept has no other series.
        return hasValues(scope.total(scope.series("thread.state", "sleeping")))
                   ? Verdict{}
                   : Verdict::cannotCheck(scope.whyMissing("thread.state", "the threads' state"));
    }
    const auto stretch = scope.stretchWhere([&](std::size_t at) {
        const auto waited = around(disk, at);
        return waited >= leastDiskWait && job.cpu[at] && waited >= job.cpu[at] && !job.gpuFed(at);
    });
    if (!stretch) {
        return {};
    }

    const SeriesList& reads = scope.series("tree.disk.read");
    const SeriesList& writes = scope.series("tree.disk.write");
    const auto read = meanOver(scope.total(reads), *stretch);
    const auto written = meanOver(scope.total(writes), *stretch);
    const auto pressure = meanOver(scope.means(scope.find("pressure.io")), *stretch);
    const bool trafficKnown = read && written;
    if (!trafficKnown && !pressure) {
        return Verdict::cannotCheck(scope.whyMissing("tree.disk.read", "the job's disk traffic"));
    }
    if (trafficKnown ? *read + *written < leastTraffic : *pressure < leastPressure) {
        return {};
    }

    const double waited = *meanOver(disk, *stretch);
    const double cpu = *meanOver(job.cpu, *stretch);
    const double queued = meanOver(scope.total(scope.series("thread.wait")), *stretch).value_or(0);
    const Share worst = largestShares(scope, states, *stretch, 0).front();
    Finding finding;
    finding.range = stretch->range;
    finding.summary = fmt::format("The job's threads waited on disk for {:.0f} % of their working time",
                                  100 * waited / (waited + cpu + queued));
    finding.evidence = {{"Disk wait of " + scope.nameOf(worst.series->subject), worst.mean, "%", {worst.series->id}},
                        {"CPU of the job", cpu, "%", idsOf(job.cpuSeries)}};
    if (trafficKnown) {
        finding.summary += fmt::format(", {} {}", *written > *read ? "writing" : "reading",
                                       formatValue(std::max(*read, *written), "B/s"));
        finding.evidence.push_back({"Read", *read, "B/s", idsOf(reads)});
        finding.evidence.push_back({"Written", *written, "B/s", idsOf(writes)});
    } else {
        finding.evidence.push_back(
            {"Disk pressure of the machine", *pressure, "%", idsOf(scope.series("pressure.io"))});
    }
    finding.summary += '.';
    finding.advice = written > read ? "Write in larger pieces, sync less often or from another thread, or use a faster "
                                      "disk."
                                    : "Read ahead or with more workers, pack small files into large ones, or move the "
                                      "data to a faster disk. If the machine is swapping, free memory first.";
    return Verdict::of(std::move(finding));
}

} // namespace loadline

#include "core/analysis/findings/gpu_jobs.h"
#include "core/analysis/findings/rule.h"
#include "core/model/units.h"

#include <fmt/format.h>

#include <algorithm>

namespace loadline {
namespace {

/// Refresh and the turnaround between reads and writes keep real code to 70 to 85 % of the theoretical peak.
constexpr double nearEstimateFrom = 0.65;
/// The user's figure may be one that was measured, and so can be reached.
constexpr double nearGivenFrom = 0.8;
constexpr double impossibleFrom = 1.25;
/// In percent of a core or a GPU. A job that does less than this is not held back by memory.
constexpr double workingFrom = 20;

struct Ceiling {
    const SeriesInfo* series = nullptr;
    double rate = 0;
    bool estimated = false;
};

/// True too where nothing is known of a job, since the finding is then about the machine.
std::vector<bool> jobWorks(const Scope& scope)
{
    const Profile cpu = scope.total(scope.series(scope.series("tree.cpu").empty() ? "process.cpu" : "tree.cpu"));
    const Profile gpu = scope.total(scope.series("process.gpu.utilization", ""));
    std::vector<bool> works(scope.windows());
    for (std::size_t window = 0; window < works.size(); ++window) {
        works[window] = !hasValues(cpu) || cpu[window] >= workingFrom || gpu[window] >= workingFrom;
    }
    return works;
}

bool isMostlyUnreliable(const Scope& scope, const SeriesInfo& total)
{
    std::size_t count = 0;
    for (std::size_t window = 0; window < scope.windows(); ++window) {
        count += scope.snapshot().statistics(total.id, scope.window(window)).qualifier == Qualifier::Unreliable ? 1 : 0;
    }
    return 2 * count > scope.windows();
}

std::optional<Finding> nearCeiling(const Scope& scope, const SeriesInfo& total, const Ceiling& ceiling,
                                   const std::vector<bool>& works)
{
    const Profile traffic = scope.means(&total);
    const double least = ceiling.rate * (ceiling.estimated ? nearEstimateFrom : nearGivenFrom);
    const auto stretch =
        scope.stretchWhere([&](std::size_t window) { return works[window] && traffic[window] >= least; });
    if (!stretch) {
        return std::nullopt;
    }
    const bool whole = total.subject.device == "all";
    Finding finding{.range = stretch->range};
    const double mean = addMean(finding, scope, &total, *stretch, "DRAM traffic").value_or(0);
    finding.evidence.push_back(
        {whole ? "Peak" : "An equal share of the peak", ceiling.rate, "B/s", {ceiling.series->id}});
    finding.summary = fmt::format("DRAM traffic {} was near the ceiling: {}, {:.0f} % of {} {}peak of {}.",
                                  whole ? "of the whole machine" : "on " + total.subject.device,
                                  formatValue(mean, "B/s"), 100 * mean / ceiling.rate, whole ? "the" : "its",
                                  ceiling.estimated ? "estimated " : "", formatValue(ceiling.rate, "B/s"));
    finding.advice = whole ? "More threads will not help. Move fewer bytes: work in blocks that fit the cache, fuse "
                             "passes or use smaller types. Other programs count towards this figure too."
                           : "Spread the memory over the sockets: let each thread touch its own data first, or try "
                             "numactl --interleave=all.";
    return finding;
}

} // namespace

Verdict dramBound(const Scope& scope)
{
    const SeriesInfo* total = scope.find("dram.total", {.device = "all"});
    const Summary traffic = total != nullptr ? scope.snapshot().statistics(total->id, scope.range()) : Summary{};
    if (traffic.count == 0) {
        return Verdict::cannotCheck(scope.whyMissing("dram.total", "DRAM bandwidth"));
    }
    if (isMostlyUnreliable(scope, *total)) {
        return Verdict::cannotCheck("the DRAM counters ran for too little of the time to be relied on");
    }
    const SeriesInfo* peak = scope.find("dram.peak", {.device = "all"});
    const auto last = peak != nullptr ? scope.snapshot().last(peak->id) : std::nullopt;
    if (!last || last->reading.value() <= 0) {
        return Verdict::cannotCheck("the DRAM's peak bandwidth is not known; --dram-peak gives it");
    }
    Ceiling ceiling{peak, *last->reading.value(), last->reading.qualifier() == Qualifier::Approximate};
    if (traffic.mean >= impossibleFrom * ceiling.rate) {
        return Verdict::cannotCheck("DRAM traffic is far above the peak, so one of the two is wrong");
    }
    const std::vector<bool> works = jobWorks(scope);
    if (auto finding = nearCeiling(scope, *total, ceiling, works)) {
        return Verdict::of(std::move(*finding));
    }
    SeriesList sockets = scope.series("dram.total", "");
    std::erase_if(sockets, [](const SeriesInfo* series) { return !series->subject.device.starts_with("socket"); });
    Verdict verdict;
    if (sockets.size() > 1) {
        ceiling.rate /= static_cast<double>(sockets.size());
        for (const SeriesInfo* socket : sockets) {
            if (auto finding = nearCeiling(scope, *socket, ceiling, works)) {
                verdict.found.push_back(std::move(*finding));
            }
        }
    }
    return verdict;
}

} // namespace loadline

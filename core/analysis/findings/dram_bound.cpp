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
constexpr double maxImpossibleSeconds = 4;
/// Of an equal share of the traffic. A socket with less is not to blame by itself.
constexpr double lopsidedFrom = 1.2;
/// In percent of a core or a GPU. A job that does less than this is not held back by memory.
constexpr double workingFrom = 20;

constexpr Quantity dramTraffic{"DRAM traffic", Unit::BytesPerSecond};
constexpr Quantity dramPeak{"Peak", Unit::BytesPerSecond};
constexpr Quantity socketPeak{"An equal share of the peak", Unit::BytesPerSecond};
constexpr Quantity estimatedPeak{"The peak is an estimate", Unit::One};
constexpr Quantity beyondPeak{"Far above the peak", Unit::One};

std::string judgeDram(const Job& job, const Holds& holds)
{
    const Slice& slice = job.slice;
    const Subject whole{.device = allSockets};
    const RecentSeries* total = slice.find("dram.total", whole);
    const auto traffic = slice.mean(total);
    if (!traffic) {
        return slice.whyMissing("dram.total", "DRAM bandwidth");
    }
    const RecentSeries* peakSeries = slice.find("dram.peak", whole);
    // The newest figure, since an estimate rises as the channels first show traffic.
    const Reading peakReading = peakSeries != nullptr ? peakSeries->last.value_or(0) : 0;
    const double peak = peakReading.value().value_or(0);
    if (peak <= 0) {
        return "the DRAM's peak bandwidth is not known; --dram-peak gives it";
    }
    // Where nothing is known of a job, the finding is about the machine.
    if (job.cpu && *job.cpu < workingFrom && slice.total(slice.series("process.gpu.utilization")) < workingFrom) {
        return {};
    }
    const bool estimated = peakReading.qualifier() == Qualifier::Approximate;
    const auto noteIfNear = [&](const RecentSeries* series, const Quantity& ceiling, double rate) {
        const auto mean = slice.mean(series);
        if (mean < rate * (estimated ? nearEstimateFrom : nearGivenFrom)) {
            return false;
        }
        Tally& tally = holds(series->subject().device, true);
        tally.add(dramTraffic, mean, {series});
        tally.add(ceiling, rate, {peakSeries});
        tally.add(estimatedPeak, estimated ? 1 : 0);
        tally.add(beyondPeak, mean >= impossibleFrom * rate ? mean : std::nullopt);
        return true;
    };
    if (noteIfNear(total, dramPeak, peak)) {
        return {};
    }
    RecentList sockets = slice.series("dram.total", "");
    std::erase_if(sockets, [](const RecentSeries* series) { return !series->subject().hasDevice(); });
    const auto count = static_cast<double>(sockets.size());
    for (const RecentSeries* socket : sockets) {
        if (slice.mean(socket) >= lopsidedFrom * *traffic / count) {
            noteIfNear(socket, socketPeak, peak / count);
        }
    }
    return {};
}

Verdict describeDram(const std::string& key, const Tally& tally)
{
    if (const Figure* beyond = tally.find(beyondPeak); beyond != nullptr && beyond->seconds >= maxImpossibleSeconds) {
        return Verdict::cannotCheck("DRAM traffic is far above the peak, so one of the two is wrong");
    }
    const bool whole = key == allSockets;
    const Figure& traffic = *tally.find(dramTraffic);
    const Figure& peak = *tally.find(whole ? dramPeak : socketPeak);
    Finding finding{.evidence = {traffic.evidence(), peak.evidence()}};
    finding.summary =
        fmt::format("DRAM traffic {} was near the ceiling: {}, {:.0f} % of {} {}peak of {}.",
                    whole ? "of the whole machine" : "on " + key, formatValue(traffic.mean, Unit::BytesPerSecond),
                    100 * traffic.mean / peak.mean, whole ? "the" : "its",
                    tally.mean(estimatedPeak) > 0 ? "estimated " : "", formatValue(peak.mean, Unit::BytesPerSecond));
    if (!whole) {
        return Verdict::of(std::move(finding), {{"Spread the memory over the sockets: let each thread touch its own "
                                                 "data first, or try numactl --interleave=all."}});
    }
    return Verdict::of(std::move(finding),
                       {{"More threads will not help.", Advice::Pull::RulesOut},
                        {"Move fewer bytes: work in blocks that fit the cache, fuse passes or use smaller types. Other "
                         "programs count towards this figure too."}});
}

} // namespace

const EpisodeRule dramBound{judgeDram, describeDram};

} // namespace loadline

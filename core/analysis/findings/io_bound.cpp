#include "core/analysis/findings/rule.h"
#include "core/model/units.h"

#include <fmt/format.h>

#include <algorithm>

namespace loadline {
namespace {

constexpr double minDiskWait = 40; ///< % of one thread's time, summed over the threads; and no less than their CPU.
// The state "disk" includes uninterruptible waits of unknown cause, so it needs a second witness: one of these.
constexpr double minFileWait = 0.5;     ///< The share of the waits that is known to be for files.
constexpr double minTraffic = 4096;     ///< B/s.
constexpr double minPressure = 10;      ///< %, where the job's traffic cannot be read.
constexpr double minFlushedBurst = 1e6; ///< B/s. After a write this fast, a wait with no traffic may be its flush.

constexpr Quantity jobDiskWait{"Disk wait of the job", Unit::Percent};
constexpr Quantity threadDiskWait{"Disk wait of ", Unit::Percent};
constexpr Quantity serverWait{"Wait for file servers", Unit::Percent};
constexpr Quantity jobQueued{"Wait for a core", Unit::Percent};
constexpr Quantity bytesRead{"Read", Unit::BytesPerSecond};
constexpr Quantity bytesWritten{"Written", Unit::BytesPerSecond};
constexpr Quantity estimatedReads{"Passed to read calls, from pipes too", Unit::BytesPerSecond};
constexpr Quantity estimatedWrites{"Passed to write calls, to pipes too", Unit::BytesPerSecond};
constexpr Quantity diskPressure{"Disk pressure of the machine", Unit::Percent};

/// In B/s, summed over the processes.
struct Traffic {
    double counted = 0;
    std::optional<double> estimated; ///< Where the storage counter stood still during waits for files.
};

Traffic trafficOf(const Slice& slice, MetricId metricId)
{
    const TimeRange range = slice.range();
    Traffic traffic;
    for (const RecentSeries* series : slice.series(metricId)) {
        for (const RecentSeries::Piece& piece : series->pieces) {
            const Nanoseconds overlap = std::min(piece.range.to, range.to) - std::max(piece.range.from, range.from);
            if (piece.mean && overlap > Nanoseconds{0}) {
                const double part = *piece.mean * toSeconds(overlap) / toSeconds(range.length());
                if (piece.qualified) {
                    traffic.estimated = traffic.estimated.value_or(0) + part;
                } else {
                    traffic.counted += part;
                }
            }
        }
    }
    return traffic;
}

/// Buffered reads from FUSE wait for a page, as those from a disk do, but no storage traffic is counted for them.
bool readsBypassStorage(const Job& job, const RecentList& writes)
{
    const Traffic reads = trafficOf(job.around, "process.disk.read");
    if (!reads.estimated || reads.counted >= minTraffic) {
        return false;
    }
    return *reads.estimated >= minTraffic
               ? *reads.estimated > 2 * trafficOf(job.around, "process.disk.write").counted
               : std::ranges::all_of(writes, [](const RecentSeries* each) { return each->peak < minFlushedBurst; });
}

std::string judgeIo(const Job& job, const Holds& holds)
{
    const Slice& slice = job.slice;
    if (!job.cpu) {
        return job.whyNoCpu();
    }
    // The second also has processes that live too briefly for their threads' states to be recorded.
    const RecentList states = slice.series("thread.state", "disk");
    const RecentList files = slice.series("process.disk.wait");
    const auto disk = std::max(slice.total(states), slice.total(files));
    if (!disk) {
        // A thread that has only ever slept has no other series.
        return slice.total(slice.series("thread.state", "sleeping"))
                   ? ""
                   : slice.whyMissing("thread.state", "the threads' state");
    }
    // States are sampled a few times a second, which is too coarse for one slice alone.
    const double needed = std::max(minDiskWait, *job.cpu);
    const auto forFiles = job.around.total(job.around.series("process.disk.wait"));
    const double waited = std::max(job.around.total(states), forFiles).value_or(0);
    if (waited < needed || job.gpuFed()) {
        return {};
    }
    const RecentList reads = slice.series("tree.disk.read");
    const RecentList writes = slice.series("tree.disk.write");
    const RecentSeries* pressure = slice.find("pressure.io");
    const auto read = job.around.total(reads);
    const auto written = job.around.total(writes);
    if (forFiles < minFileWait * waited) {
        if (!(read && written) && !slice.mean(pressure)) {
            return slice.whyMissing("tree.disk.read", "the job's disk traffic");
        }
        if (read && written ? *read + *written < minTraffic : job.around.mean(pressure) < minPressure) {
            return {};
        }
    }
    const RecentSeries* worst = std::ranges::max(slice.total(states) > 0.0 || files.empty() ? states : files, {},
                                                 [&](const RecentSeries* each) { return slice.share(each); });
    Tally& tally = holds({}, disk >= needed);
    tally.add(jobDiskWait, disk);
    tally.add(threadDiskWait, slice.share(worst), {worst}, job.nameOf(*worst));
    const RecentList servers = readsBypassStorage(job, writes) ? files : slice.series("process.disk.wait", "server");
    tally.add(serverWait, slice.total(servers).value_or(0), servers);
    tally.add(jobCpu, job.cpu, job.cpuSeries);
    tally.add(jobQueued, job.wait);
    tally.add(bytesRead, slice.total(reads), reads);
    tally.add(bytesWritten, slice.total(writes), writes);
    tally.add(estimatedReads, trafficOf(slice, "tree.disk.read").estimated, reads);
    tally.add(estimatedWrites, trafficOf(slice, "tree.disk.write").estimated, writes);
    tally.add(diskPressure, slice.mean(pressure), {pressure});
    return {};
}

Verdict describeIo(const std::string& /*key*/, const Tally& tally)
{
    const double waited = tally.find(jobDiskWait)->mean;
    const Figure& cpu = *tally.find(jobCpu);
    const auto read = tally.mean(bytesRead);
    const auto written = tally.mean(bytesWritten);
    Finding finding{
        .evidence = {std::ranges::max(tally.usual(threadDiskWait), {}, &Figure::seconds)->evidence(), cpu.evidence()}};
    const bool onServer = tally.mean(serverWait) > waited / 2;
    finding.summary = fmt::format("The job's threads waited on {} for {:.0f} % of their working time",
                                  onServer ? "a FUSE or network file system" : "disk",
                                  100 * waited / (waited + cpu.mean + tally.mean(jobQueued).value_or(0)));
    if (onServer) {
        tally.cite(finding, serverWait);
    }
    // Where the kernel counts no traffic, a copy from or to such a file system looks the same.
    const bool writing = read && written && *written > (onServer ? 2 : 1) * *read;
    const bool copying = onServer && read && written && !writing && *read < 2 * *written;
    if (read && written && *read + *written >= minTraffic) {
        finding.summary += fmt::format(", {} {}",
                                       writing   ? "writing"
                                       : copying ? "moving"
                                                 : "reading",
                                       formatValue(std::max(*read, *written), Unit::BytesPerSecond));
        const auto cite = [&](const Quantity& counted, const Quantity& estimated) {
            const bool isEstimate = onServer && tally.mostly(estimated) && tally.mean(estimated) >= minTraffic;
            tally.cite(finding, isEstimate ? estimated : counted);
        };
        cite(bytesRead, estimatedReads);
        cite(bytesWritten, estimatedWrites);
    } else if (!onServer) {
        tally.cite(finding, diskPressure);
    }
    finding.summary += '.';
    if (onServer) {
        return Verdict::of(std::move(finding),
                           {{"Keep the data on a local disk, or use fewer and larger files and requests."},
                            {"Keep more requests in flight with more workers.", Advice::Pull::MoreThreads}});
    }
    if (writing) {
        return Verdict::of(std::move(finding),
                           {{"Write in larger pieces, sync less often or from another thread, or use a faster disk."}});
    }
    return Verdict::of(std::move(finding),
                       {{"Pack small files into large ones, or move the data to a faster disk. If the machine is "
                         "swapping, free memory first."},
                        {"Read ahead with more workers.", Advice::Pull::MoreThreads}});
}

} // namespace

const EpisodeRule ioBound{judgeIo, describeIo};

} // namespace loadline

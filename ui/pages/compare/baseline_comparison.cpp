#include "ui/pages/compare/baseline_comparison.h"

#include "core/analysis/read_snapshot.h"
#include "core/model/error.h"
#include "ui/feeds/stored_recording.h"
#include "ui/pages/compare/comparison_report.h"
#include "ui/theme/text.h"

#include <QFileInfo>

#include <algorithm>

namespace loadline::ui {
namespace {

constexpr std::chrono::seconds pollPeriod{1};
constexpr std::size_t maxMarkersOffered = 500;

BaselineComparison::Run readBaseline(const QString& path, const std::stop_token& stop)
{
    const StoredRecording stored = openStoredRecording(path, {.stop = stop});
    const auto reader = stored.open();
    RememberingSource source(*reader);
    while (!stop.stop_requested() && source.next()) {
    }
    BaselineComparison::Run baseline{.title = stored.title, .snapshot = source.snapshot()};
    if (baseline.snapshot->directory()->series().empty()) {
        throw Failure(stored.title.toStdString() + " has no readings to compare");
    }
    for (const auto& warnings : {stored.warnings, source.warnings()}) {
        for (const std::string& warning : warnings) {
            baseline.warnings << displayText(warning);
        }
    }
    return baseline;
}

} // namespace

struct BaselineComparison::Result {
    Host::Baseline::Counterparts counterparts;
    std::vector<SharedMarker> markers;
    ReportPtr report; ///< Null unless it was asked for.
};

BaselineComparison::BaselineComparison(Host& host) : host_(host)
{
    poll_.setInterval(pollPeriod);
    connect(&poll_, &QTimer::timeout, this, &BaselineComparison::compareIfDue);
    connect(&reader_, &JobRunner::failed, this, &BaselineComparison::fail);
    connect(&comparer_, &JobRunner::failed, this, &BaselineComparison::fail);
}

void BaselineComparison::open(const QString& path)
{
    state_.error.clear();
    state_.reading = displayText(QFileInfo(path).fileName().toStdString());
    reader_.replace([this, path](const JobRunner::Context& job) {
        job.deliver([this, baseline = readBaseline(path, job.stop)] {
            remove();
            state_.baseline = baseline;
            poll_.start();
            compareIfDue();
            emit changed();
        });
    });
    emit changed();
}

void BaselineComparison::remove()
{
    reader_.cancel();
    comparer_.cancel();
    poll_.stop();
    state_ = {};
    comparedExtent_.reset();
    comparing_ = false;
    host_.setBaseline({});
    emit changed();
}

void BaselineComparison::alignAt(std::optional<std::size_t> marker)
{
    state_.alignedAt = marker;
    Host::Baseline overlay = host_.baseline();
    overlay.offset = marker ? state_.markers.at(*marker).b - state_.markers.at(*marker).a : Nanoseconds{0};
    host_.setBaseline(std::move(overlay));
}

void BaselineComparison::setReporting(bool reporting)
{
    if (!std::exchange(reporting_, reporting) && reporting) {
        comparedExtent_.reset();
        compareIfDue();
    }
}

BaselineComparison::Result BaselineComparison::compare(const Snapshot& baseline, const Snapshot& run, bool withReport,
                                                       const std::stop_token& stop)
{
    Result result{.markers = sharedMarkers(baseline, run)};
    result.markers.resize(std::min(result.markers.size(), maxMarkersOffered));
    for (const SeriesMatch& match : matchSeries(*baseline.directory(), *run.directory())) {
        for (const SeriesInfo* own : match.b) {
            for (const SeriesInfo* counterpart : match.a) {
                result.counterparts[own->id].push_back(counterpart->id);
            }
        }
    }
    if (withReport) {
        result.report = std::make_shared<const Report>(reportOf(compareRuns(baseline, run, stop)));
    }
    return result;
}

void BaselineComparison::compareIfDue()
{
    const SnapshotPtr& run = host_.shown();
    if (!state_.baseline.snapshot || !run || comparing_ || comparedExtent_ == run->extent()) {
        return;
    }
    comparing_ = true;
    comparedExtent_ = run->extent();
    comparer_.replace(
        [this, run, baseline = state_.baseline.snapshot, withReport = reporting_](const JobRunner::Context& job) {
            job.deliver([this, result = compare(*baseline, *run, withReport, job.stop)] { take(result); });
        });
}

void BaselineComparison::take(const Result& result)
{
    comparing_ = false;
    for (const SharedMarker& marker : result.markers) {
        if (std::ranges::count(state_.markers, marker.text, &SharedMarker::text) == 0) {
            state_.markers.push_back(marker);
        }
    }
    if (result.report) {
        state_.report = result.report;
    }
    host_.setBaseline({state_.baseline.snapshot, result.counterparts, host_.baseline().offset});
    emit changed();
}

void BaselineComparison::fail(const std::string& cause)
{
    comparing_ = false;
    state_.reading.clear();
    state_.error = displayText(cause);
    emit changed();
}

} // namespace loadline::ui

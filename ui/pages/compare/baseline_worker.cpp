#include "ui/pages/compare/baseline_worker.h"

#include "core/analysis/read_snapshot.h"
#include "core/model/error.h"
#include "ui/feeds/stored_recording.h"
#include "ui/pages/compare/comparison_report.h"
#include "ui/theme/text.h"

namespace loadline::ui {
namespace {

Baseline readBaseline(const QString& path, const std::stop_token& stop)
{
    const StoredRecording stored = openStoredRecording(path, {.stop = stop});
    const auto reader = stored.open();
    RememberingSource source(*reader);
    while (!stop.stop_requested() && source.next()) {
    }
    Baseline baseline{.title = stored.title, .snapshot = source.snapshot()};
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

Compared compareWith(const Snapshot& baseline, const Snapshot& run, bool withReport, const std::stop_token& stop)
{
    Compared result{.markers = sharedMarkers(baseline, run)};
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

} // namespace

BaselineWorker::BaselineWorker(QObject* parent) : QObject(parent)
{
    pool_.setMaxThreadCount(2);
    pool_.setObjectName("baseline");
}

BaselineWorker::~BaselineWorker()
{
    cancel();
    pool_.waitForDone();
}

void BaselineWorker::read(const QString& path)
{
    start(reading_, [this, path](const std::stop_token& stop) -> Delivery {
        return [this, baseline = readBaseline(path, stop)] { emit baselineRead(baseline); };
    });
}

void BaselineWorker::compare(const SnapshotPtr& baseline, const SnapshotPtr& run, bool withReport)
{
    start(comparing_, [this, baseline, run, withReport](const std::stop_token& stop) -> Delivery {
        return [this, result = compareWith(*baseline, *run, withReport, stop)] { emit compared(result); };
    });
}

void BaselineWorker::cancel()
{
    reading_.request_stop();
    comparing_.request_stop();
}

void BaselineWorker::start(std::stop_source& source, const std::function<Delivery(const std::stop_token&)>& work)
{
    std::exchange(source, {}).request_stop();
    pool_.start([this, work, stop = source.get_token()] {
        Delivery deliver;
        try {
            deliver = work(stop);
        } catch (const std::exception& error) {
            deliver = [this, cause = displayText(error.what())] { emit failed(cause); };
        }
        QMetaObject::invokeMethod(this, [stop, deliver = std::move(deliver)] {
            if (!stop.stop_requested()) {
                deliver();
            }
        });
    });
}

} // namespace loadline::ui

#include "ui/findings/spotlight.h"

#include "ui/hosts/host.h"
#include "ui/panels/thread_pane.h"
#include "ui/presenter.h"
#include "ui/timeline/host_heading.h"
#include "ui/timeline/host_lane.h"
#include "ui/timeline/time_axis.h"
#include "ui/timeline/timeline_view.h"
#include "ui/timeline/track_stack.h"

#include <QScopedValueRollback>

#include <algorithm>

namespace loadline::ui {
namespace {

/// The least move of `visible` that shows all of `range`, large enough to be read.
TimeRange viewOf(TimeRange range, TimeRange visible)
{
    const Nanoseconds span = visible.length();
    if (range.length() > span || range.length() < span / 50) {
        const Nanoseconds margin = range.length() > span ? range.length() / 20 : range.length() * 2;
        return {range.from - margin, range.to + margin};
    }
    const Nanoseconds end = std::clamp(visible.to, range.to, range.from + span);
    return {end - span, end};
}

bool draws(const TrackPlan& plan, SeriesId series)
{
    const auto among = [series](const std::vector<Line>& lines) {
        return std::ranges::any_of(lines, [series](const Line& line) { return line.series->id == series; });
    };
    return among(plan.machineLines) || among(plan.processLines) || among(plan.cgroupLimits) ||
           std::ranges::find(plan.bands, series, &SeriesInfo::id) != plan.bands.end();
}

/// The key of a track that has the series, else of one that starts hidden, else of its metric's own.
QString trackOf(const SeriesInfo& series, const TrackStack& stack, const std::vector<TrackPlan>& everyTrack)
{
    for (const auto& plan : stack.plans()) {
        if (draws(*plan, series.id)) {
            return plan->key();
        }
    }
    const auto hidden = std::ranges::find_if(everyTrack, [&](const TrackPlan& plan) { return draws(plan, series.id); });
    return hidden != everyTrack.end() ? hidden->key() : keyOf(*series.metric);
}

} // namespace

Spotlight::Spotlight(TimelineView& timeline, Presenter& presenter)
    : QObject(&timeline), timeline_(timeline), presenter_(presenter)
{
    connect(&presenter, &Presenter::historyChanged, this, [this](const SnapshotPtr& snapshot) {
        newest_ = snapshot;
        emit changed();
    });
    connect(&presenter, &Presenter::viewChanged, this, [this] {
        if (!awaited_.empty()) {
            QMetaObject::invokeMethod(this, &Spotlight::showSeries, Qt::QueuedConnection);
        }
    });
    connect(&presenter, &Presenter::currentChanged, this, [this] { awaited_.clear(); });
    connect(&presenter, &Presenter::hostsChanged, this, &Spotlight::hostsChanged);
    connect(&axis(), &TimeAxis::changed, this, &Spotlight::followView);
    connect(&axis(), &TimeAxis::selectionChanged, this, [this] {
        if (!selecting_) {
            emit selectedByUser();
        }
    });
}

const TimeAxis& Spotlight::axis() const
{
    return timeline_.axis();
}

std::vector<Host*> Spotlight::hosts() const
{
    return presenter_.hosts();
}

std::vector<SnapshotPtr> Spotlight::withOtherHosts(const SnapshotPtr& current) const
{
    std::vector<SnapshotPtr> snapshots;
    for (const Host* host : hosts()) {
        snapshots.push_back(host == &presenter_.current() ? current : host->snapshot());
    }
    return snapshots;
}

void Spotlight::turnTo(Host& host)
{
    presenter_.setCurrent(host);
}

void Spotlight::followView()
{
    // A view of everything has original samples read back for it. Zooming in drops them, which must change no answer.
    const TimeRange extent = axis().snapshot()->extent();
    const TimeRange visible = axis().scale().visible;
    if (newest_ && newest_->extent() == extent && visible.contains(extent.from) && visible.contains(extent.to)) {
        newest_ = axis().snapshot();
    }
    emit changed();
}

void Spotlight::show(TimeRange range, const std::vector<SeriesId>& series)
{
    const QScopedValueRollback selecting(selecting_, true);
    range.from = std::max(range.from, presenter_.current().snapshot()->extent().from);
    if (range.to <= range.from) {
        timeline_.axis().select(std::nullopt); // None of it was recorded.
        return;
    }
    timeline_.axis().select(range);
    const TimeRange visible = axis().scale().visible;
    const TimeRange wanted = viewOf(range, visible);
    const bool live = axis().live();
    if (live) {
        presenter_.setPaused(true);
    }
    if (wanted != visible) {
        presenter_.show(wanted);
    }
    awaited_ = series;
    if (!live && wanted == visible) {
        showSeries();
    }
}

void Spotlight::showSeries()
{
    if (awaited_.empty()) {
        return;
    }
    timeline_.currentLane().heading().setChecked(true);
    if (hosts().size() > 1) {
        timeline_.reveal(timeline_.currentLane());
    }
    const auto directory = axis().snapshot()->directory();
    std::set<QString> allKeys;
    for (const Track& track : allTracks()) {
        allKeys.insert(keyOf(track));
    }
    const std::vector<TrackPlan> everyTrack = planTracks(directory, {}, allKeys);
    QStringList keys;
    std::set<TaskId> threads;
    for (const SeriesId id : std::exchange(awaited_, {})) {
        const SeriesInfo* series = directory->series(id);
        if (series != nullptr && series->subject.thread) {
            threads.insert(series->subject.thread);
        } else if (series != nullptr) {
            keys << trackOf(*series, timeline_.tracks(), everyTrack);
        }
    }
    if (!threads.empty()) {
        timeline_.currentLane().threads().showThreads(threads);
    }
    keys.removeDuplicates();
    for (const QString& key : std::as_const(keys)) {
        timeline_.tracks().showTrack(key);
    }
    if (keys.size() > 1) {
        timeline_.tracks().scrollTo(keys.front());
    }
}

} // namespace loadline::ui

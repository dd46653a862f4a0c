#include "ui/pages/findings/spotlight.h"

#include "ui/session/host.h"
#include "ui/session/session.h"
#include "ui/session/time_axis.h"
#include "ui/timeline/hosts/host_heading.h"
#include "ui/timeline/hosts/host_lane.h"
#include "ui/timeline/threads/thread_pane.h"
#include "ui/timeline/timeline_view.h"
#include "ui/timeline/tracks/track_stack.h"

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

} // namespace

Spotlight::Spotlight(TimelineView& timeline, Session& session)
    : QObject(&timeline), timeline_(timeline), session_(session)
{
    connect(&session, &Session::historyChanged, this, [this](const SnapshotPtr& snapshot) {
        newest_ = snapshot;
        emit changed();
    });
    connect(&session, &Session::viewChanged, this, [this] {
        if (!awaited_.empty()) {
            QMetaObject::invokeMethod(this, &Spotlight::showSeries, Qt::QueuedConnection);
        }
    });
    connect(&session, &Session::currentChanged, this, [this] { awaited_.clear(); });
    connect(&session, &Session::hostsChanged, this, &Spotlight::hostsChanged);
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
    return session_.hosts();
}

std::vector<SnapshotPtr> Spotlight::withOtherHosts(const SnapshotPtr& current) const
{
    std::vector<SnapshotPtr> snapshots;
    for (const Host* host : hosts()) {
        snapshots.push_back(host == &session_.current() ? current : host->snapshot());
    }
    return snapshots;
}

void Spotlight::turnTo(Host& host)
{
    session_.setCurrent(host);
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
    range.from = std::max(range.from, session_.current().snapshot()->extent().from);
    if (range.to <= range.from) {
        timeline_.axis().select(std::nullopt); // None of it was recorded.
        return;
    }
    timeline_.axis().select(range);
    const TimeRange visible = axis().scale().visible;
    const TimeRange wanted = viewOf(range, visible);
    const bool live = axis().live();
    if (live) {
        session_.setPaused(true);
    }
    if (wanted != visible) {
        session_.show(wanted);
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
    std::set<TaskId> threads;
    std::vector<const SeriesInfo*> charted;
    for (const SeriesId id : std::exchange(awaited_, {})) {
        const SeriesInfo* series = directory->series(id);
        if (series != nullptr && series->subject.thread) {
            threads.insert(series->subject.thread);
        } else if (series != nullptr) {
            charted.push_back(series);
        }
    }
    if (!threads.empty()) {
        timeline_.currentLane().threads().showThreads(threads);
    }
    timeline_.tracks().showSeries(charted);
}

} // namespace loadline::ui

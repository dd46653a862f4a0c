#pragma once

#include "core/history/snapshot.h"

#include <QObject>

namespace loadline::ui {

class Host;
class Session;
class TimeAxis;
class TimelineView;

/// The timeline as the analysis pages see it: what it holds, and a way to point at a part of it.
class Spotlight final : public QObject {
    Q_OBJECT

public:
    Spotlight(TimelineView& timeline, Session& session);

    const TimeAxis& axis() const;
    /// All that has been recorded, even in a pause. Null before the first frame is shown.
    const SnapshotPtr& newest() const { return newest_; }
    std::vector<Host*> hosts() const;
    /// One for each of hosts(): `current` for the current one, and the newest for the others.
    std::vector<SnapshotPtr> withOtherHosts(const SnapshotPtr& current) const;
    /// Makes it the current host.
    void turnTo(Host& host);

    /// Selects `range`, holds the view on it, and brings out the tracks and thread rows of `series`, the first above
    /// all.
    void show(TimeRange range, const std::vector<SeriesId>& series = {});

signals:
    /// The data or the view.
    void changed();
    void hostsChanged();
    /// The selection has changed, and not through show().
    void selectedByUser();

private:
    void followView();
    void showSeries();

    TimelineView& timeline_;
    Session& session_;
    SnapshotPtr newest_;
    std::vector<SeriesId> awaited_; ///< Until the view has moved, since rows and lines depend on it.
    bool selecting_ = false;
};

} // namespace loadline::ui

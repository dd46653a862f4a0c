#pragma once

#include "core/model/frame.h"
#include "ui/timeline/tracks/track_controls.h"

#include <map>

namespace loadline::ui {

class Host;
class HostLane;
class Session;
class TimelineView;

/// Keeps a timeline showing its session, with a lane for each host, and passes the user's navigation to the session.
class TimelineController final : public QObject {
    Q_OBJECT

public:
    /// The view is on the session's axis, and its lane is that of the first host. Both must outlive the controller.
    TimelineController(Session& session, TimelineView& view);

    const TrackControls& tracks() const { return tracks_; }

signals:
    void menuRequested(loadline::ui::Host& host, const QPoint& globalPosition);

private:
    void connectNavigation() const;
    void connectLane(Host& host, HostLane& lane);
    void addLane(Host& host);
    void removeLane(const Host& host);
    void showCurrent();
    void nameThreads() const;
    void revealSeries(const std::vector<SeriesId>& ids) const;

    Session& session_;
    TimelineView& view_;
    TrackControls tracks_;
    std::map<const Host*, HostLane*> lanes_;
};

} // namespace loadline::ui

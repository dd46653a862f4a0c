#pragma once

#include "core/history/snapshot.h"
#include "ui/timeline/axis/event_index.h"
#include "ui/timeline/picture.h"

#include <QWidget>

class QSplitter;

namespace loadline::ui {

class HostGroups;
class HostLane;
class MarkerLane;
class Navigator;
class Overview;
class ProcessColors;
class Ruler;
class TimeAxis;
class TrackStack;

/// The centre of the window: headline figures, the overview, and the ruler, tracks and threads on one time axis.
/// Each host has a group of tracks. All the rest shows the current host.
class TimelineView : public QWidget {
    Q_OBJECT

public:
    /// It starts with the lane of one host, whose `colors` must outlive that lane.
    explicit TimelineView(ProcessColors& colors, QWidget* parent = nullptr);
    ~TimelineView() override;

    HostLane& addLane(ProcessColors& colors);
    /// Not the current one.
    void removeLane(HostLane& lane);
    HostLane& currentLane() const { return *current_; }
    void setCurrentLane(HostLane& lane);
    /// Scrolls to it.
    void reveal(const HostLane& lane);

    /// Shows the part `visible` of `snapshot`, which is the current host's, and of the other lanes' snapshots. It may
    /// start before the recording does. `live` says that the view follows the newest frame, so that the ruler counts
    /// back from now.
    void present(SnapshotPtr snapshot, TimeRange visible, bool live);
    /// For the overview, which shows the present even in a pause.
    void presentNewest(const SnapshotPtr& snapshot);
    /// Says that the original samples are on their way.
    void setLoading(bool loading);

    TimeAxis& axis() const { return *axis_; }
    TrackStack& tracks() const; ///< The current host's.
    Navigator& navigator() const { return *navigator_; }
    Overview& overview() const { return *overview_; }
    /// The span in view as a file: the ruler, every track however far it is scrolled, and the first thread rows.
    QByteArray picture(PictureFormat format);

signals:
    /// The user wants that host as the current one.
    void laneChosen(const loadline::ui::HostLane& lane);
    /// The user followed the link in the row of an unavailable source.
    void sourcesRequested();
    void plotWidthChanged(int width);

protected:
    void keyPressEvent(QKeyEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    void keepThreadsShare();
    void shareHeight();

    EventIndex events_;
    TimeAxis* axis_;
    Navigator* navigator_;
    Overview* overview_;
    Ruler* ruler_;
    MarkerLane* markers_;
    HostGroups* groups_;
    QSplitter* splitter_;
    HostLane* current_ = nullptr;
    std::optional<double> keptShare_; ///< Of the height, as the threads were given in an earlier window.
    bool sharedByUser_ = false;
};

} // namespace loadline::ui

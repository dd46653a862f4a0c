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
class ThreadPane;
class TimeAxis;
class TrackStack;

/// The centre of the window: summary tiles, the overview, and the ruler, tracks and threads on one time axis.
/// Each host has a group of tracks. All the rest shows the current host.
class TimelineView : public QWidget {
    Q_OBJECT

public:
    /// It starts with the lane of one host, whose `colors` must outlive that lane. `axis` must outlive the view.
    TimelineView(TimeAxis& axis, ProcessColors& colors, QWidget* parent = nullptr);
    ~TimelineView() override;

    HostLane& addLane(ProcessColors& colors);
    /// Not the current one.
    void removeLane(HostLane& lane);
    HostLane& currentLane() const { return *current_; }
    /// Present the axis with that lane's snapshot next.
    void setCurrentLane(HostLane& lane);
    /// Scrolls to it.
    void reveal(const HostLane& lane);

    /// For the overview, which shows the present even in a pause.
    void presentNewest(const SnapshotPtr& snapshot);
    /// Says that the original samples are on their way.
    void setLoading(bool loading);

    TimeAxis& axis() const { return axis_; }
    TrackStack& tracks() const; ///< The current host's.
    ThreadPane& threads() const { return *threads_; }
    Navigator& navigator() const { return *navigator_; }
    Overview& overview() const { return *overview_; }
    /// The span in view as a file: the ruler, every track however far it is scrolled, and the first thread rows.
    QByteArray picture(PictureFormat format);

signals:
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
    TimeAxis& axis_;
    Navigator* navigator_;
    Overview* overview_;
    Ruler* ruler_;
    MarkerLane* markers_;
    HostGroups* groups_;
    QSplitter* splitter_;
    HostLane* current_;
    ThreadPane* threads_;
    std::optional<double> keptShare_; ///< Of the height, as the threads were given in an earlier window.
    bool sharedByUser_ = false;
};

} // namespace loadline::ui

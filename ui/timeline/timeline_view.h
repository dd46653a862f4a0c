#pragma once

#include "core/history/snapshot.h"
#include "ui/timeline/event_index.h"
#include "ui/timeline/picture.h"

#include <QWidget>

class QSplitter;

namespace loadline::ui {

class MarkerLane;
class Navigator;
class Overview;
class ProcessColors;
class Ruler;
class ThreadPane;
class TimeAxis;
class TrackStack;

/// The centre of the window: headline figures, the overview, and the ruler, tracks and threads on one time axis.
class TimelineView : public QWidget {
    Q_OBJECT

public:
    /// `colors` must outlive the view.
    explicit TimelineView(ProcessColors& colors, QWidget* parent = nullptr);

    /// Shows the part `visible` of `snapshot`; it may start before the recording does. `live` says that the view
    /// follows the newest frame, so that the ruler counts back from now.
    void present(SnapshotPtr snapshot, TimeRange visible, bool live);
    /// For the overview, which shows the present even in a pause.
    void presentNewest(const SnapshotPtr& snapshot);
    /// Says that the original samples are on their way.
    void setLoading(bool loading);

    TimeAxis& axis() const { return *axis_; }
    TrackStack& tracks() const { return *tracks_; }
    Navigator& navigator() const { return *navigator_; }
    Overview& overview() const { return *overview_; }
    /// The span in view as a file: the ruler, every track however far it is scrolled, and the first thread rows.
    QByteArray picture(PictureFormat format);
    /// For a recording in which no process can be picked.
    void hideInvitation();
    /// For a feed that can be steered: a denied DRAM source gets a button that asks for permission.
    void offerEnabling();

signals:
    /// The user followed the link in the row of an unavailable source.
    void sourcesRequested();
    void enablingRequested();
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
    TrackStack* tracks_;
    ThreadPane* threads_;
    QSplitter* splitter_;
    std::optional<double> keptShare_; ///< Of the height, as the threads were given in an earlier window.
    bool sharedByUser_ = false;
};

} // namespace loadline::ui

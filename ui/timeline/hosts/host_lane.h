#pragma once

#include "ui/session/time_axis.h"

#include <QWidget>

namespace loadline::ui {

class HostHeading;
class PlotPainter;
class ProcessColors;
class ThreadModel;
class TrackStack;

/// One host's group on the timeline: its heading and its tracks. It also keeps the host's thread rows, which the view
/// shows while the host is the current one.
class HostLane final : public QWidget {
    Q_OBJECT

public:
    /// `lead` and `colors` must outlive the lane.
    HostLane(TimeAxis& lead, ProcessColors& colors);
    ~HostLane() override;

    /// It is shown at the lead's next change.
    void setSnapshot(SnapshotPtr snapshot) { snapshot_ = std::move(snapshot); }
    const SnapshotPtr& snapshot() const { return snapshot_; }

    HostHeading& heading() const { return *heading_; }
    TrackStack& tracks() const { return *tracks_; }
    ThreadModel& threads() const { return *threads_; }
    ProcessColors& colors() const { return colors_; }
    /// That of its charts. It sleeps while the group is folded, unless the host is the current one.
    TimeAxis& trackAxis() const { return *trackAxis_; }

    bool isOpen() const;
    void setCurrent(bool current);
    /// Alone, it is always open.
    void setAlone(bool alone);
    /// Whether it scrolls its own tracks, or is as tall as they are.
    void setScrolling(bool scrolling);

    int headingHeight() const;
    /// Enough for the heading and about one track.
    int briefHeight() const;
    /// The heights below which its tracks scroll, and above which they stop growing.
    int minHeight() const;
    int maxHeight() const;
    /// It moves the painter's origin down past what it paints.
    void paint(PlotPainter& painter) const;
    int paintedHeight() const;

private:
    TimeAxis* makeAxis(TimeAxis& lead);
    void fit();

    ProcessColors& colors_;
    SnapshotPtr snapshot_;
    bool current_ = false;
    bool alone_ = true;
    bool scrolling_ = true;
    TimeAxis* headingAxis_;
    TimeAxis* trackAxis_;
    HostHeading* heading_;
    TrackStack* tracks_;
    ThreadModel* threads_;
};

} // namespace loadline::ui

#pragma once

#include "core/history/snapshot.h"

#include <QObject>

namespace loadline::ui {

/// Maps times to the pixel columns of a plot, counted from its left edge.
struct TimeScale {
    TimeRange visible;
    int width = 1;

    double columnOf(Nanoseconds time) const;
    Nanoseconds timeAt(double column) const;
};

/// From the earliest to the latest time that any of them holds. Those that are null or have no frames do not count.
TimeRange jointExtent(const std::vector<SnapshotPtr>& snapshots);

/// What every part of the timeline shares: the data, the span in view, where plots lie, the cursor and the selection.
/// All parts start at the view's left edge, so one x coordinate means one time in each of them.
class TimeAxis : public QObject {
    Q_OBJECT

public:
    using QObject::QObject;

    /// Makes it show `snapshot`, as that stands at each change of `lead`, with the lead's view, cursor and selection.
    /// Both must outlive it. Set those on the lead. It starts asleep.
    void follow(TimeAxis& lead, const SnapshotPtr& snapshot);
    /// Asleep, a follower stays as it is and sends no signals. It catches up when it wakes.
    void setAwake(bool awake);

    /// `extent` is that of all hosts on the timeline.
    void present(SnapshotPtr snapshot, TimeRange visible, bool live, TimeRange extent);
    /// Plots start at `left`; the gutter lies before it.
    void place(int left, int width);
    /// Lets the pointer move the cursor while it is over `widget`.
    void followPointerOver(QWidget* widget);
    void moveCursor(std::optional<int> x);
    void select(std::optional<TimeRange> range);
    /// Holds instant() at `time` whenever the pointer is not over the plots.
    void pin(std::optional<Nanoseconds> time);
    /// Whether times are told by the clock, and not from the start or the present.
    void setClockTime(bool clockTime);

    const SnapshotPtr& snapshot() const { return snapshot_; } ///< Null before the first present().
    const TimeScale& scale() const { return scale_; }
    TimeRange extent() const { return extent_; } ///< Of all hosts.
    bool live() const { return live_; }
    int left() const { return left_; }
    std::optional<int> cursorX() const { return cursorX_; }
    bool isOverPlots(int x) const { return snapshot_ && x >= left_ && x < left_ + scale_.width; }
    std::optional<TimeRange> selection() const { return selection_; }
    std::optional<Nanoseconds> pinned() const { return pinned_; }
    bool clockTime() const { return clockTime_; }
    /// The first and last x of the part of the selection that is in view.
    std::optional<std::pair<int, int>> selectedColumns() const;

    /// The last time in view that any host has recorded.
    Nanoseconds latest() const;
    /// The same, but this host's own if it is only a little behind.
    Nanoseconds newest() const;
    /// The time whose values are shown: the cursor's, else the pinned one, else newest().
    Nanoseconds instant() const;

    /// The distance between ticks, and their times: round on the clock, back from latest() when live, or from 0.
    Nanoseconds tickStep() const;
    std::vector<Nanoseconds> ticks() const;

signals:
    /// From present(), for what has to be up to date before changed().
    void presenting();
    /// The data, the span or the place of the plots. Not sent before there is a snapshot.
    void changed();
    /// Also when the pin has.
    void cursorMoved();
    void pinChanged();
    void selectionChanged();
    void pointerFollowedOver(QWidget* widget);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void takeView();
    void takeMarks();

    TimeAxis* lead_ = nullptr;
    const SnapshotPtr* followed_ = nullptr;
    bool awake_ = false;
    SnapshotPtr snapshot_;
    TimeRange extent_;
    TimeScale scale_;
    bool live_ = true;
    int left_ = 0;
    std::optional<TimeRange> selection_;
    std::optional<Nanoseconds> pinned_;
    bool clockTime_ = false;
    std::optional<int> cursorX_; ///< A place, not a time, so that it stays under the pointer as the data scrolls.
};

} // namespace loadline::ui

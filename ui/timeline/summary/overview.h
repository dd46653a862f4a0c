#pragma once

#include "ui/session/time_axis.h"
#include "ui/timeline/summary/sparklines.h"

#include <QPixmap>
#include <QWidget>

class QToolButton;

namespace loadline::ui {

class EventIndex;

/// The whole recording in one strip, with the span in view as a window that can be dragged, resized and placed.
class Overview final : public QWidget {
    Q_OBJECT

public:
    Overview(const TimeAxis& axis, const EventIndex& events, QWidget* parent);

    /// The strip goes on growing while the view is paused.
    void present(const SnapshotPtr& newest);
    /// What is presented next is another host's.
    void forget();
    /// Gives `action` a button for as long as it is visible. The toolbar's can be out of sight in a small window.
    void setLiveAction(QAction* action);

    int xOf(Nanoseconds time) const;
    /// The span in view. It is always wide enough to be grabbed.
    QRect windowRect() const;

    QSize sizeHint() const override;

signals:
    void rangeRequested(loadline::TimeRange range);
    void wholeRequested();

protected:
    void changeEvent(QEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    /// Where the view takes in everything there is nothing to move, and a drag marks out a new one.
    enum class Zone { None, Start, End, Middle, Outside, Everything };
    struct Drag {
        Zone zone = Zone::None;
        int x = 0;
        TimeRange visible;
        TimeScale scale; ///< Held still, or the recording would grow away under the pointer.
    };

    TimeRange extent() const;
    TimeScale scale() const;
    QRect strip() const;
    Zone zoneAt(int x) const;
    void dragTo(int x);
    void refreshCache();
    void paintLegend(QPainter& painter) const;

    const TimeAxis& axis_;
    const EventIndex& events_;
    QToolButton* liveButton_;
    SnapshotPtr newest_;
    Sparklines sparklines_;
    QPixmap cache_;
    TimeRange cachedRange_;   ///< The time from edge to edge of the cache,
    Nanoseconds cachedEnd_{}; ///< and where the recording ended then.
    std::optional<Drag> drag_;
};

} // namespace loadline::ui

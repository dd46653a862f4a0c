#pragma once

#include "core/model/time.h"

#include <QObject>

#include <optional>

class QKeyEvent;
class QMouseEvent;
class QWheelEvent;

namespace loadline::ui {

class EventIndex;
class PinControl;
class TimeAxis;

/// Turns the wheel, clicks, drags and keys into moves of the view, the pin and the selection. It acts only over the
/// plots, so that the wheel over the gutter scrolls the tracks.
class Navigator final : public QObject {
    Q_OBJECT

public:
    /// `view` takes the keyboard at a click. Make the navigator before the parts that follow the pointer.
    Navigator(TimeAxis& axis, const EventIndex& events, QWidget* view);

    PinControl& pin() const { return *pin_; }

    /// Zooms about the cursor; with none, about the present if the view is live, else about the middle.
    void zoomIn();
    void zoomOut();
    void zoomToSelection();
    /// False if the key means nothing here.
    bool press(const QKeyEvent& key);

signals:
    /// `anchor` and `share` are parts of the plots' width.
    void zoomRequested(double factor, double anchor);
    void panRequested(double share);
    void rangeRequested(loadline::TimeRange range);
    void wholeRequested();
    /// False asks for the newest frame.
    void pauseRequested(bool paused);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    struct Drag {
        bool selecting = false;
        bool moved = false;
        int x = 0; ///< Of the press, and then of the last move.
        Nanoseconds start{};
    };

    void zoom(double factor);
    bool handlePinKey(const QKeyEvent& key);
    bool handleWheel(const QWheelEvent& wheel);
    bool beginDrag(const QObject& watched, const QMouseEvent& mouse);
    void continueDrag(int x);
    double shareOf(double pixels) const;
    Nanoseconds recordedTimeAt(int x) const;

    TimeAxis& axis_;
    QWidget* view_;
    PinControl* pin_;
    std::optional<Drag> drag_;
};

} // namespace loadline::ui

#pragma once

#include "core/model/time.h"

#include <QObject>

#include <optional>

namespace loadline::ui {

class EventIndex;
class TimeAxis;

/// Sets, moves and clears the pinned instant, and makes the selections that start from it or from markers.
class PinControl final : public QObject {
    Q_OBJECT

public:
    PinControl(TimeAxis& axis, const EventIndex& events, QObject* parent);

    /// Pins `time`, or clears the pin if it is there already. A selection that lies elsewhere goes.
    void click(Nanoseconds time);
    /// Pins the instant whose values are shown, or clears the pin.
    void toggle();
    /// Clears the pin and the selection.
    void clear();
    /// Moves the pin by a tenth of a tick; `direction` is 1 or -1. If `selecting`, the selection follows it.
    void step(int direction, bool selecting);
    void goToPreviousMarker();
    void goToNextMarker();
    /// Selects from marker to marker. False if there are none.
    bool selectPhaseAt(Nanoseconds time);

signals:
    void rangeRequested(loadline::TimeRange range);
    void pauseRequested(bool paused);

private:
    void pin(Nanoseconds time);
    void unpin();
    /// Pins `time`, and brings it into view.
    void goTo(std::optional<Nanoseconds> time);
    std::optional<Nanoseconds> pinInView() const;

    TimeAxis& axis_;
    const EventIndex& events_;
    /// The view that the pin took out of live. If it is still the same when the pin goes, it is live again.
    std::optional<TimeRange> interrupted_;
    bool awaitingView_ = false; ///< The view has been sent after the pin, but not yet redrawn.
};

} // namespace loadline::ui

#include "ui/timeline/axis/pin_control.h"

#include "ui/session/time_axis.h"
#include "ui/timeline/axis/event_index.h"

#include <algorithm>
#include <cmath>

namespace loadline::ui {

using namespace std::chrono_literals;

PinControl::PinControl(TimeAxis& axis, const EventIndex& events, QObject* parent)
    : QObject(parent), axis_(axis), events_(events)
{
    connect(&axis, &TimeAxis::changed, this, [this] { awaitingView_ = false; });
    connect(&axis, &TimeAxis::selectionChanged, this, [this] { interrupted_.reset(); });
    connect(&axis, &TimeAxis::pinChanged, this, [this] {
        if (axis_.pinned()) {
            emit pauseRequested(true);
        } else {
            interrupted_.reset();
        }
    });
}

void PinControl::click(Nanoseconds time)
{
    constexpr double reach = 4;
    if (const auto selection = axis_.selection(); selection && !selection->contains(time)) {
        axis_.select(std::nullopt);
    }
    const auto pinned = axis_.pinned();
    if (pinned && std::abs(axis_.scale().columnOf(*pinned) - axis_.scale().columnOf(time)) <= reach) {
        unpin();
    } else {
        pin(time);
    }
}

void PinControl::toggle()
{
    if (axis_.pinned()) {
        unpin();
    } else if (axis_.snapshot()) {
        pin(std::max(axis_.instant(), axis_.extent().from));
    }
}

void PinControl::clear()
{
    axis_.select(std::nullopt);
    unpin();
}

void PinControl::step(int direction, bool selecting)
{
    const TimeRange extent = axis_.extent();
    const Nanoseconds from = pinInView().value_or(axis_.newest());
    const Nanoseconds to = std::clamp(from + direction * axis_.tickStep() / 10, extent.from, extent.to);
    goTo(to);
    if (selecting) {
        // As in a text editor: the end that the pin is at moves, and the other stays.
        const TimeRange old = axis_.selection().value_or(TimeRange{from, from});
        const Nanoseconds anchor = old.from == from ? old.to : old.to == from ? old.from : from;
        axis_.select(anchor == to ? std::nullopt
                                  : std::optional(TimeRange{std::min(anchor, to), std::max(anchor, to)}));
    }
}

void PinControl::goToPreviousMarker()
{
    goTo(events_.markerBefore(pinInView().value_or(axis_.scale().visible.to + 1ns)));
}

void PinControl::goToNextMarker()
{
    goTo(events_.markerAfter(pinInView().value_or(axis_.scale().visible.from - 1ns)));
}

bool PinControl::selectPhaseAt(Nanoseconds time)
{
    const auto phase = events_.phaseAt(time);
    if (phase) {
        axis_.select(phase);
        emit pauseRequested(true);
    }
    return phase.has_value();
}

void PinControl::pin(Nanoseconds time)
{
    if (axis_.live()) {
        interrupted_ = axis_.scale().visible;
    }
    axis_.pin(time);
}

void PinControl::unpin()
{
    const bool resume = interrupted_ == axis_.scale().visible;
    axis_.pin(std::nullopt);
    if (resume) {
        emit pauseRequested(false);
    }
}

void PinControl::goTo(std::optional<Nanoseconds> time)
{
    if (!time || !axis_.snapshot()) {
        return;
    }
    pin(*time);
    if (const TimeRange visible = axis_.scale().visible; !visible.contains(*time)) {
        const Nanoseconds from = *time - visible.length() / 2;
        awaitingView_ = true;
        emit rangeRequested({from, from + visible.length()});
    }
}

std::optional<Nanoseconds> PinControl::pinInView() const
{
    const auto pinned = axis_.pinned();
    return pinned && (awaitingView_ || axis_.scale().visible.contains(*pinned)) ? pinned : std::nullopt;
}

} // namespace loadline::ui

#include "ui/timeline/axis/navigator.h"

#include "ui/session/time_axis.h"
#include "ui/timeline/axis/marker_lane.h"
#include "ui/timeline/axis/pin_control.h"
#include "ui/timeline/axis/ruler.h"

#include <QAbstractButton>
#include <QWheelEvent>

#include <algorithm>
#include <cmath>

namespace loadline::ui {
namespace {

constexpr double zoomPerKey = 2;
constexpr double zoomPerNotch = 1.4;
constexpr double panPerStep = 0.1;

} // namespace

Navigator::Navigator(TimeAxis& axis, const EventIndex& events, QWidget* view)
    : QObject(view), axis_(axis), view_(view), pin_(new PinControl(axis, events, this))
{
    connect(pin_, &PinControl::rangeRequested, this, &Navigator::rangeRequested);
    connect(pin_, &PinControl::pauseRequested, this, &Navigator::pauseRequested);
    connect(&axis, &TimeAxis::pointerFollowedOver, this, [this](QWidget* widget) { widget->installEventFilter(this); });
}

void Navigator::zoomIn()
{
    zoom(1 / zoomPerKey);
}

void Navigator::zoomOut()
{
    zoom(zoomPerKey);
}

void Navigator::zoom(double factor)
{
    const auto x = axis_.cursorX();
    const double fallback = axis_.live() ? 1 : 0.5;
    emit zoomRequested(factor, x ? shareOf(*x - axis_.left()) : fallback);
}

void Navigator::zoomToSelection()
{
    if (const auto selection = axis_.selection()) {
        const Nanoseconds margin = selection->length() / 20; // Keeps its edges in sight.
        emit rangeRequested({selection->from - margin, selection->to + margin});
    }
}

bool Navigator::handlePinKey(const QKeyEvent& key)
{
    const Qt::KeyboardModifiers modifiers = key.modifiers();
    if (modifiers.testAnyFlags(Qt::AltModifier | Qt::MetaModifier)) {
        return false;
    }
    if (modifiers.testFlag(Qt::ControlModifier)) {
        const bool arrow = key.key() == Qt::Key_Left || key.key() == Qt::Key_Right;
        if (arrow) {
            pin_->step(key.key() == Qt::Key_Left ? -1 : 1, modifiers.testFlag(Qt::ShiftModifier));
        }
        return arrow;
    }
    switch (key.key()) {
    case Qt::Key_P:
        pin_->toggle();
        return true;
    case Qt::Key_BracketLeft:
        pin_->goToPreviousMarker();
        return true;
    case Qt::Key_BracketRight:
        pin_->goToNextMarker();
        return true;
    case Qt::Key_R:
        pin_->selectPhaseAt(axis_.pinned().value_or(axis_.instant()));
        return true;
    case Qt::Key_Escape:
        pin_->clear();
        return true;
    default:
        return false;
    }
}

bool Navigator::press(const QKeyEvent& key)
{
    if (axis_.snapshot() && handlePinKey(key)) {
        return true;
    }
    if (!axis_.snapshot() || key.modifiers().testAnyFlags(Qt::ControlModifier | Qt::AltModifier | Qt::MetaModifier)) {
        return false;
    }
    const double step = key.modifiers().testFlag(Qt::ShiftModifier) ? 1 : panPerStep;
    const Nanoseconds first = axis_.extent().from;
    switch (key.key()) {
    case Qt::Key_Plus:
    case Qt::Key_Equal:
    case Qt::Key_W:
        zoomIn();
        return true;
    case Qt::Key_Minus:
    case Qt::Key_S:
        zoomOut();
        return true;
    case Qt::Key_Left:
    case Qt::Key_A:
        emit panRequested(-step);
        return true;
    case Qt::Key_Right:
    case Qt::Key_D:
        emit panRequested(step);
        return true;
    case Qt::Key_Home:
        emit rangeRequested({first, first + axis_.scale().visible.length()});
        return true;
    case Qt::Key_End:
        emit pauseRequested(false);
        return true;
    case Qt::Key_0:
        emit wholeRequested();
        return true;
    case Qt::Key_F:
        zoomToSelection();
        return true;
    default:
        return false;
    }
}

bool Navigator::eventFilter(QObject* watched, QEvent* event)
{
    switch (event->type()) {
    case QEvent::Wheel:
        return handleWheel(*static_cast<QWheelEvent*>(event));
    case QEvent::MouseButtonPress:
    case QEvent::MouseButtonDblClick:
        return beginDrag(*watched, *static_cast<QMouseEvent*>(event));
    case QEvent::MouseMove:
    case QEvent::MouseButtonRelease: {
        if (!drag_) {
            return false;
        }
        const auto* mouse = static_cast<QMouseEvent*>(event);
        // A move with no button down follows a release that went elsewhere, as when the track was hidden.
        if (mouse->buttons().testFlag(Qt::LeftButton)) {
            continueDrag(mouse->position().toPoint().x());
        } else {
            if (!drag_->moved && event->type() == QEvent::MouseButtonRelease) {
                pin_->click(drag_->start);
            }
            drag_.reset();
            view_->unsetCursor();
        }
        return true;
    }
    default:
        return false;
    }
}

bool Navigator::handleWheel(const QWheelEvent& wheel)
{
    const int x = wheel.position().toPoint().x();
    if (!axis_.isOverPlots(x)) {
        return false;
    }
    const QPointF notches = QPointF(wheel.angleDelta()) / QWheelEvent::DefaultDeltasPerStep;
    if (std::abs(notches.x()) > std::abs(notches.y())) {
        emit panRequested(-notches.x() * panPerStep);
    } else if (wheel.modifiers().testFlag(Qt::ShiftModifier)) {
        emit panRequested(-notches.y() * panPerStep);
    } else {
        emit zoomRequested(std::pow(zoomPerNotch, -notches.y()), shareOf(x - axis_.left()));
    }
    return true;
}

bool Navigator::beginDrag(const QObject& watched, const QMouseEvent& mouse)
{
    const int x = mouse.position().toPoint().x();
    const auto* header = qobject_cast<const QAbstractButton*>(&watched);
    if (mouse.button() != Qt::LeftButton || !axis_.isOverPlots(x) || (header != nullptr && !header->isChecked())) {
        return false;
    }
    view_->setFocus(Qt::MouseFocusReason);
    if (mouse.type() == QEvent::MouseButtonDblClick && pin_->selectPhaseAt(recordedTimeAt(x))) {
        axis_.pin(std::nullopt); // The first of the two clicks set it.
        drag_.reset();
        return true;
    }
    const auto* lane = qobject_cast<const MarkerLane*>(&watched);
    const MarkerLane::Label* label = lane != nullptr ? lane->labelAt(x) : nullptr;
    const bool onRuler = lane != nullptr || qobject_cast<const Ruler*>(&watched) != nullptr;
    drag_ = Drag{.selecting = onRuler || mouse.modifiers().testFlag(Qt::ShiftModifier),
                 .x = x,
                 .start = label != nullptr ? label->times.from : recordedTimeAt(x)};
    return true;
}

void Navigator::continueDrag(int x)
{
    constexpr int slack = 4; // Pixels that a click may slip.
    if (!drag_->moved && std::abs(x - drag_->x) < slack) {
        return;
    }
    drag_->moved = true;
    if (drag_->selecting) {
        const Nanoseconds time = recordedTimeAt(x);
        const TimeRange range{std::min(drag_->start, time), std::max(drag_->start, time)};
        axis_.select(range.length() > Nanoseconds{0} ? std::optional(range) : std::nullopt);
        emit pauseRequested(true);
    } else {
        view_->setCursor(Qt::ClosedHandCursor);
        emit panRequested(shareOf(std::exchange(drag_->x, x) - x));
    }
}

double Navigator::shareOf(double pixels) const
{
    return pixels / std::max(axis_.scale().width - 1, 1);
}

Nanoseconds Navigator::recordedTimeAt(int x) const
{
    const TimeRange extent = axis_.extent();
    const TimeScale& scale = axis_.scale();
    return std::clamp(scale.timeAt(std::clamp(x - axis_.left(), 0, scale.width - 1)), extent.from, extent.to);
}

} // namespace loadline::ui

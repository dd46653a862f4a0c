#include "ui/timeline/tracks/track_drag.h"

#include "ui/timeline/chart/track_chart.h"
#include "ui/timeline/tracks/notice_row.h"
#include "ui/timeline/tracks/track_header.h"

#include <QApplication>
#include <QMouseEvent>

namespace loadline::ui {
namespace {

constexpr int lineWidth = 3;

/// The area of the track and its descendants.
QRect subtreeArea(const TrackStack& stack, const TrackStack::Entry& head)
{
    QRect area = head.shown().geometry();
    for (const TrackStack::Entry& entry : stack.entries()) {
        if (head.index == entry.index.parent()) {
            area |= subtreeArea(stack, entry);
        }
    }
    return area;
}

} // namespace

TrackDrag::TrackDrag(TrackStack& stack, const TimeAxis& axis) : QObject(&stack), stack_(stack), axis_(axis) {}

bool TrackDrag::eventFilter(QObject* watched, QEvent* event)
{
    const QEvent::Type type = event->type();
    const bool continuesDrag = drag_ && (type == QEvent::MouseMove || type == QEvent::MouseButtonRelease);
    if (type != QEvent::MouseButtonPress && type != QEvent::MouseButtonDblClick && !continuesDrag) {
        return false;
    }
    const auto& mouse = *static_cast<QMouseEvent*>(event);
    const TrackStack::Entry* entry = stack_.entryOf(watched);
    if (type == QEvent::MouseButtonPress || type == QEvent::MouseButtonDblClick) {
        return entry != nullptr && begin(*entry, watched, mouse);
    }
    const bool resizing = drag_->startHeight.has_value();
    if (entry == nullptr || entry->key != drag_->key || !mouse.buttons().testFlag(Qt::LeftButton)) {
        end(type == QEvent::MouseButtonRelease); // Otherwise the release went elsewhere.
        return resizing;
    }
    dragTo(*entry, mouse.globalPosition().toPoint());
    return resizing || drag_->moved;
}

/// False where the press is for others too: a header that is not dragged is clicked.
bool TrackDrag::begin(const TrackStack::Entry& entry, const QObject* part, const QMouseEvent& mouse)
{
    if (mouse.button() != Qt::LeftButton) {
        return false;
    }
    const int y = mouse.globalPosition().toPoint().y();
    if (part == &entry.chart->grip()) {
        if (mouse.type() == QEvent::MouseButtonDblClick) {
            stack_.model().setHeight(entry.key, std::nullopt);
        } else {
            drag_ = Drag{.key = entry.key, .startY = y, .startHeight = entry.chart->height()};
        }
        return true;
    }
    if (part == entry.notice || (part == &entry.chart->header() && mouse.position().x() < axis_.left())) {
        drag_ = Drag{.key = entry.key, .startY = y};
        entry.handle().setFocus(Qt::MouseFocusReason);
    }
    return part == entry.notice;
}

void TrackDrag::dragTo(const TrackStack::Entry& entry, QPoint pointer)
{
    const int distance = pointer.y() - drag_->startY;
    if (!drag_->moved && std::abs(distance) < (drag_->startHeight ? 2 : QApplication::startDragDistance())) {
        return;
    }
    const bool first = !std::exchange(drag_->moved, true);
    if (drag_->startHeight) {
        if (first) {
            holdHeightsAbove(entry);
        }
        stack_.resizeTrack(entry.key, *drag_->startHeight + distance);
        return;
    }
    entry.chart->header().setDown(false); // So that the release is no click.
    stack_.widget()->setCursor(Qt::ClosedHandCursor);
    stack_.reveal(stack_.widget()->mapFromGlobal(pointer).y(), entry.chart->header().height() / 2);
    updateDropTarget(entry, stack_.widget()->mapFromGlobal(pointer).y());
}

/// Tracks that have been stretched would give way, and the edge would lag behind the pointer.
void TrackDrag::holdHeightsAbove(const TrackStack::Entry& entry)
{
    for (const auto* above = stack_.entries().data(); above != &entry; ++above) {
        if (!above->chart->isHidden() && above->chart->height() > above->chart->minimumHeight()) {
            stack_.resizeTrack(above->key, above->chart->height());
        }
    }
}

void TrackDrag::updateDropTarget(const TrackStack::Entry& entry, int y)
{
    const auto siblings = stack_.siblingsOf(entry);
    const TrackStack::Entry* target = siblings.front();
    for (const TrackStack::Entry* sibling : siblings) {
        target = sibling->shown().y() <= y ? sibling : target;
    }
    const bool above = target < &entry;
    drag_->neighbour = target == &entry ? QString() : target->key;
    drag_->side = above ? TrackLayout::Side::Above : TrackLayout::Side::Below;

    if (dropLine_ == nullptr) {
        dropLine_ = new QWidget(stack_.widget());
        dropLine_->setObjectName("dropLine");
        dropLine_->setAttribute(Qt::WA_TransparentForMouseEvents);
        dropLine_->setBackgroundRole(QPalette::Highlight);
        dropLine_->setAutoFillBackground(true);
    }
    const QRect area = subtreeArea(stack_, *target);
    dropLine_->setGeometry(0, target <= &entry ? area.top() : area.bottom() + 1 - lineWidth, area.width(), lineWidth);
    dropLine_->raise();
    dropLine_->show();
}

void TrackDrag::end(bool drop)
{
    const Drag drag = *std::exchange(drag_, std::nullopt);
    stack_.widget()->unsetCursor();
    if (dropLine_ != nullptr) {
        dropLine_->hide();
    }
    if (drop && !drag.neighbour.isEmpty()) {
        stack_.model().moveTrack(drag.key, drag.neighbour, drag.side);
        stack_.scrollTo(drag.key);
    }
}

} // namespace loadline::ui

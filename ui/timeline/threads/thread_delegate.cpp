#include "ui/timeline/threads/thread_delegate.h"

#include "ui/models/threads/thread_model.h"
#include "ui/session/time_axis.h"
#include "ui/theme/process_colors.h"
#include "ui/theme/theme.h"
#include "ui/timeline/tracks/track_header.h"

#include <QPainter>
#include <QWidget>

namespace loadline::ui {
namespace {

constexpr int markWidth = 12;

void paintArrow(QPainter& painter, QPointF centre, bool open, const QColor& color)
{
    const QPolygonF shape = open ? QPolygonF{{QPointF(-3, -1.5), QPointF(0, 1.5), QPointF(3, -1.5)}}
                                 : QPolygonF{{QPointF(-1.5, -3), QPointF(1.5, 0), QPointF(-1.5, 3)}};
    painter.setPen(QPen(color, 1.3, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
    painter.drawPolyline(shape.translated(centre));
}

void paintPin(QPainter& painter, const QRectF& area, bool pinned, const QColor& color)
{
    painter.save();
    painter.translate(area.center());
    painter.scale(area.height() / 20, area.height() / 20);
    painter.rotate(pinned ? 0 : 45);
    painter.setPen(QPen(color, 1.1, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
    painter.setBrush(pinned ? QBrush(color) : QBrush());
    painter.drawPolygon(QPolygonF{{QPointF(-3, -6), QPointF(3, -6), QPointF(2, -5), QPointF(2, -1), QPointF(4, 1.5),
                                   QPointF(-4, 1.5), QPointF(-2, -1), QPointF(-2, -5)}});
    painter.drawLine(QPointF(0, 1.5), QPointF(0, 6.5));
    painter.restore();
}

} // namespace

ThreadDelegate::ThreadDelegate(const ThreadModel& model, const TimeAxis& axis, ProcessColors& colors, QWidget& viewport)
    : QAbstractItemDelegate(&viewport), model_(model), axis_(axis), colors_(colors), heat_(axis)
{
    connect(&heat_, &HeatCache::measured, &viewport, qOverload<>(&QWidget::update));
}

QRect ThreadDelegate::pinRect(const QRect& cell)
{
    return cell.adjusted(cell.width() - cell.height(), 0, 0, 0);
}

void ThreadDelegate::paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const
{
    const ThreadMapRow::Ptr& row = model_.rowAt(index.row());
    painter->save();
    if (option.state.testFlag(QStyle::State_Selected)) {
        painter->fillRect(option.rect, blend(Theme::current().background, option.palette.highlight().color(), 0.18));
    }
    if (index.column() == ThreadModel::ActivityColumn) {
        const QRect strip(axis_.left(), option.rect.top() + 2, axis_.scale().width, option.rect.height() - 4);
        if (option.widget != nullptr) {
            heat_.paint(*painter, strip, row, model_.hasEnded(index.row()));
        } else {
            heat_.paintForPicture(*painter, strip, *row, model_.hasEnded(index.row()));
        }
    } else if (index.column() <= ThreadModel::IdColumn && !row->members.empty()) {
        QStyleOptionViewItem both = option;
        both.rect = {0, option.rect.top(), nameAndIdWidth_, option.rect.height()};
        if (option.widget != nullptr) {
            painter->setClipRect(option.rect, Qt::IntersectClip);
        }
        if (option.widget != nullptr || index.column() == ThreadModel::NameColumn) {
            paintText(*painter, both, index.siblingAtColumn(ThreadModel::NameColumn));
        }
    } else {
        paintText(*painter, option, index);
    }
    painter->restore();
}

void ThreadDelegate::paintText(QPainter& painter, const QStyleOptionViewItem& option, const QModelIndex& index) const
{
    const ThreadMapRow& row = *model_.rowAt(index.row());
    const bool isName = index.column() == ThreadModel::NameColumn;
    const int inset = index.column() >= ThreadModel::WaitColumn ? 2 * padding : padding;
    const QRect room = isName ? paintMarks(painter, option, index.row()) : option.rect.adjusted(0, 0, -inset, 0);
    QFont font = option.font;
    if (isName && row.depth == 0 && row.process) {
        font.setWeight(QFont::DemiBold);
    }
    painter.setFont(font);
    painter.setPen(index.data(Qt::ForegroundRole).value<QColor>());
    // The end of a name is what tells the threads of a pool apart.
    const auto elision = isName && row.key.kind != ThreadMapRow::Kind::Brief ? Qt::ElideMiddle : Qt::ElideRight;
    const QString text = index.data().toString();
    const int alignment = index.data(Qt::TextAlignmentRole).toInt();
    // Kept glyphs suit names, which stay; the figures change at each move of the cursor. A picture needs real text.
    if (option.widget != nullptr && index.column() <= ThreadModel::IdColumn) {
        text_.draw(painter, room, Qt::Alignment(alignment), text, elision);
        return;
    }
    const QFontMetrics metrics = painter.fontMetrics();
    // Eliding shapes the text a second time.
    const bool fits = !isName && text.size() * metrics.horizontalAdvance(u'0') <= room.width();
    painter.drawText(room, alignment, fits ? text : metrics.elidedText(text, elision, room.width()));
}

QSize ThreadDelegate::sizeHint(const QStyleOptionViewItem& option, const QModelIndex& /*index*/) const
{
    return {0, option.fontMetrics.height()};
}

QRect ThreadDelegate::paintMarks(QPainter& painter, const QStyleOptionViewItem& option, int number) const
{
    const ThreadMapRow& row = *model_.rowAt(number);
    const Theme theme = Theme::current();
    QRect room = option.rect;
    room.setLeft(TrackHeader::indent + row.depth * markWidth);
    const double middle = room.center().y() + 1;
    painter.setRenderHint(QPainter::Antialiasing);
    if (!row.children.empty()) {
        paintArrow(painter, {room.left() - (row.depth == 0 ? 12.0 : 8.0), middle}, row.open, theme.dimText);
    }
    if (row.depth == 0 && row.process) {
        const TaskId process = row.process->id;
        painter.setPen(Qt::NoPen);
        painter.setBrush(model_.hasEnded(number)
                             ? blend(theme.background, colors_.formerColor(process).value_or(theme.dimText), 0.45)
                             : colors_.color(process));
        painter.drawEllipse(QPointF(room.left() + 3.5, middle), 3.5, 3.5);
        room.setLeft(room.left() + markWidth);
    }
    if (row.thread) {
        const bool pinned = model_.pins().contains(row.thread->id);
        const bool offered = number == hoveredRow_ || option.state.testFlag(QStyle::State_Selected);
        if (pinned || option.widget != nullptr) {
            paintPin(painter, pinRect(option.rect), pinned, pinned || offered ? theme.text : theme.faint);
        }
        room.setRight(pinRect(option.rect).left());
    }
    return room;
}

} // namespace loadline::ui

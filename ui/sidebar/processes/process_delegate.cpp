#include "ui/sidebar/processes/process_delegate.h"

#include "ui/models/processes/process_model.h"
#include "ui/theme/process_colors.h"
#include "ui/theme/theme.h"

#include <QGuiApplication>
#include <QPainter>
#include <QWidget>

#include <utility>

namespace loadline::ui {
namespace {

void paintTickedBox(QPainter& painter, const QRectF& box, const QColor& color)
{
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(color);
    painter.drawRoundedRect(box, 1.5, 1.5);

    constexpr int lightestUnderWhite = 160;
    const QColor ink = qGray(color.rgb()) > lightestUnderWhite ? Qt::black : Qt::white;
    painter.setPen(QPen(ink, box.width() / 8, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
    const auto at = [&](double x, double y) { return box.topLeft() + QPointF(x * box.width(), y * box.height()); };
    painter.drawPolyline(QPolygonF({at(0.25, 0.52), at(0.43, 0.70), at(0.76, 0.31)}));
    painter.restore();
}

QColor textColor(const QStyleOptionViewItem& cell)
{
    const auto group = !cell.state.testFlag(QStyle::State_Enabled) ? QPalette::Disabled
                       : cell.state.testFlag(QStyle::State_Active) ? QPalette::Active
                                                                   : QPalette::Inactive;
    return cell.palette.color(group,
                              cell.state.testFlag(QStyle::State_Selected) ? QPalette::HighlightedText : QPalette::Text);
}

} // namespace

QColor noticeTint()
{
    return blend(Theme::current().background, QGuiApplication::palette().color(QPalette::Active, QPalette::Highlight),
                 0.12);
}

ProcessDelegate::ProcessDelegate(ProcessColors& colors, QObject* parent) : QStyledItemDelegate(parent), colors_(colors)
{
}

void ProcessDelegate::paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const
{
    const ProcessNode& node = ProcessModel::nodeAt(index);
    const auto* model = static_cast<const ProcessModel*>(index.model());
    if (model->shownInstant() && isMeasured(static_cast<ProcessColumn>(index.column()))) {
        painter->fillRect(option.rect, noticeTint());
    }
    QStyleOptionViewItem cell = option;
    cell.state.setFlag(QStyle::State_Enabled, index.column() != 0 || !node.exited);
    initStyleOption(&cell, index);
    // The style paints all but the text, which it would lay out twice for each cell.
    const QString text = std::exchange(cell.text, {});
    cell.features.setFlag(QStyleOptionViewItem::HasDisplay, false);
    const QStyle& style = *cell.widget->style();
    QRect room = cell.rect;
    if (index.column() == 0 || cell.state.testAnyFlags(QStyle::State_Selected | QStyle::State_HasFocus)) {
        style.drawControl(QStyle::CE_ItemViewItem, &cell, painter, cell.widget);
        room = style.subElementRect(QStyle::SE_ItemViewItemText, &cell, cell.widget);
    }
    if (index.column() == 0 && node.watched()) {
        const QRect box = style.subElementRect(QStyle::SE_ItemViewItemCheckIndicator, &cell, cell.widget);
        if (option.rect.contains(box)) {
            paintTickedBox(*painter, box, colors_.color(node.row.id));
        }
    }
    const int padding = style.pixelMetric(QStyle::PM_FocusFrameHMargin, nullptr, cell.widget) + 1;
    painter->setFont(cell.font);
    painter->setPen(textColor(cell));
    text_.draw(*painter, {room.x() + padding, cell.rect.y(), room.width() - 2 * padding, cell.rect.height()},
               cell.displayAlignment, text, cell.textElideMode);
}

QSize ProcessDelegate::sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const
{
    const QSize size = QStyledItemDelegate::sizeHint(option, index);
    return size.expandedTo({0, option.fontMetrics.height() * 3 / 2});
}

} // namespace loadline::ui

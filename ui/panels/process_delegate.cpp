#include "ui/panels/process_delegate.h"

#include "ui/models/process_model.h"
#include "ui/theme/process_colors.h"
#include "ui/theme/theme.h"

#include <QGuiApplication>
#include <QPainter>
#include <QWidget>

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
    QStyledItemDelegate::paint(painter, cell, index);
    if (index.column() == 0 && node.watched()) {
        QStyleOptionViewItem item = option;
        initStyleOption(&item, index);
        const QRect box =
            item.widget->style()->subElementRect(QStyle::SE_ItemViewItemCheckIndicator, &item, item.widget);
        if (option.rect.contains(box)) {
            paintTickedBox(*painter, box, colors_.color(node.row.id));
        }
    }
}

QSize ProcessDelegate::sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const
{
    const QSize size = QStyledItemDelegate::sizeHint(option, index);
    return size.expandedTo({0, option.fontMetrics.height() * 3 / 2});
}

} // namespace loadline::ui

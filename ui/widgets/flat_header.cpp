#include "ui/widgets/flat_header.h"

#include "ui/theme/theme.h"

#include <QPainter>

namespace loadline::ui {
namespace {

constexpr int markHeight = 6;

} // namespace

FlatHeader::FlatHeader(std::function<Insets(int)> insetsOf, QWidget* parent)
    : QHeaderView(Qt::Horizontal, parent), insetsOf_(std::move(insetsOf))
{
}

QSize FlatHeader::sizeHint() const
{
    return {0, fontMetrics().height() + markHeight + 5};
}

void FlatHeader::paintSection(QPainter* painter, const QRect& cell, int section) const
{
    const Theme theme = Theme::current();
    painter->fillRect(cell, theme.background);
    painter->fillRect(cell.left(), cell.bottom(), cell.width(), 1, theme.rule);
    const bool sorted = section == sortIndicatorSection();
    painter->setFont(font());
    painter->setPen(sorted ? theme.text : theme.dimText);
    const int alignment = model()->headerData(section, Qt::Horizontal, Qt::TextAlignmentRole).toInt();
    const Insets insets = insetsOf_(section);
    QRect text;
    painter->drawText(cell.adjusted((alignment & Qt::AlignLeft) != 0 ? insets.left : 0, markHeight, -insets.right, -3),
                      alignment, model()->headerData(section, Qt::Horizontal).toString(), &text);
    if (sorted) {
        const double tip = sortIndicatorOrder() == Qt::DescendingOrder ? 1.5 : -1.5;
        const QPointF centre(text.center().x() + 0.5, cell.top() + markHeight - 1.5);
        painter->setRenderHint(QPainter::Antialiasing);
        painter->drawPolyline(
            QPolygonF{{centre + QPointF(-3, -tip), centre + QPointF(0, tip), centre + QPointF(3, -tip)}});
    }
}

} // namespace loadline::ui

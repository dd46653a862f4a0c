#pragma once

#include "ui/widgets/cell_text.h"

#include <QStyledItemDelegate>

namespace loadline::ui {

class ProcessColors;

/// Lies behind figures of the past, and behind the picker's words where they must be noticed.
QColor noticeTint();

/// Paints the picker's rows. The tick box of a watched process is filled with its colour, and so is its legend.
class ProcessDelegate final : public QStyledItemDelegate {
public:
    ProcessDelegate(ProcessColors& colors, QObject* parent);

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override;
    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override;

private:
    ProcessColors& colors_;
    mutable CellText text_;
};

} // namespace loadline::ui

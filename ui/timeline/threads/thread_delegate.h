#pragma once

#include "ui/timeline/threads/heat_cache.h"
#include "ui/widgets/cell_text.h"

#include <QAbstractItemDelegate>

namespace loadline::ui {

class ProcessColors;
class ThreadModel;
class TimeAxis;

/// Paints the cells of the thread table: text, and each row's heat over the time in view.
class ThreadDelegate : public QAbstractItemDelegate {
public:
    static constexpr int padding = 4;

    ThreadDelegate(const ThreadModel& model, const TimeAxis& axis, ProcessColors& colors, QWidget& viewport);

    /// Where a thread's pin lies in its name's cell.
    static QRect pinRect(const QRect& cell);
    /// The row under the pointer offers its pin; -1 for none.
    void setHoveredRow(int row) { hoveredRow_ = row; }
    /// The name of a row that has no id runs on through that column.
    void setNameAndIdWidth(int width) { nameAndIdWidth_ = width; }

    /// An option without a widget is for a picture.
    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override;
    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override;

private:
    void paintText(QPainter& painter, const QStyleOptionViewItem& option, const QModelIndex& index) const;
    /// Paints what lies around the name, and returns the room that is left for it.
    QRect paintMarks(QPainter& painter, const QStyleOptionViewItem& option, int number) const;

    const ThreadModel& model_;
    const TimeAxis& axis_;
    ProcessColors& colors_;
    mutable HeatCache heat_;
    mutable CellText text_;
    int hoveredRow_ = -1;
    int nameAndIdWidth_ = 0;
};

} // namespace loadline::ui

#include "ui/timeline/axis/selection_shade.h"

#include "ui/session/time_axis.h"

#include <QApplication>
#include <QPainter>

namespace loadline::ui {

SelectionShade::SelectionShade(const TimeAxis& axis, const QWidget& ruler, QWidget* parent)
    : QWidget(parent), axis_(axis)
{
    setAttribute(Qt::WA_TransparentForMouseEvents);
    hide();
    const auto follow = [this, &ruler] {
        const auto columns = axis_.selectedColumns();
        if (columns) {
            const int top = ruler.geometry().bottom() - 4;
            setGeometry(columns->first, top, columns->second - columns->first + 1, parentWidget()->height() - top);
            update();
        }
        setVisible(columns.has_value());
    };
    connect(&axis, &TimeAxis::changed, this, follow);
    connect(&axis, &TimeAxis::selectionChanged, this, follow);
}

void SelectionShade::paint(QPainter& painter, const TimeAxis& axis, int top, int bottom)
{
    const auto selection = axis.selection();
    const auto columns = axis.selectedColumns();
    if (!selection || !columns) {
        return;
    }
    const QColor edge = QApplication::palette().color(QPalette::Active, QPalette::Highlight);
    QColor tint = edge;
    tint.setAlphaF(0.13F);
    painter.fillRect(columns->first, top, columns->second - columns->first + 1, bottom - top, tint);
    for (const auto& [time, x] : {std::pair(selection->from, columns->first), {selection->to, columns->second}}) {
        if (axis.scale().visible.contains(time)) {
            painter.fillRect(x, top, 1, bottom - top, edge);
        }
    }
}

void SelectionShade::paintEvent(QPaintEvent* /*event*/)
{
    QPainter painter(this);
    painter.translate(-x(), 0);
    paint(painter, axis_, 0, height());
}

} // namespace loadline::ui

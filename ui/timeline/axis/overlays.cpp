#include "ui/timeline/axis/overlays.h"

#include "ui/session/time_axis.h"
#include "ui/theme/theme.h"

#include <QApplication>
#include <QPainter>
#include <QWidget>

namespace loadline::ui {
namespace {

class SelectionShade : public QWidget {
public:
    SelectionShade(const TimeAxis& axis, const QWidget& ruler, QWidget* parent) : QWidget(parent), axis_(axis)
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

protected:
    void paintEvent(QPaintEvent* /*event*/) override
    {
        QPainter painter(this);
        painter.translate(-x(), 0);
        paintSelection(painter, axis_, 0, height());
    }

private:
    const TimeAxis& axis_;
};

class CursorLine : public QWidget {
public:
    enum class Kind { Cursor, Pin };

    CursorLine(Kind kind, const QWidget& ruler, QWidget* parent) : QWidget(parent), kind_(kind), ruler_(ruler)
    {
        setObjectName(kind == Kind::Pin ? "pinLine" : "cursorLine");
        setAttribute(Qt::WA_TransparentForMouseEvents);
        hide();
    }

    void place(std::optional<int> column)
    {
        const int top = ruler_.geometry().bottom() - 6;
        setGeometry(column.value_or(x()), top, kind_ == Kind::Pin ? 2 : 1, parentWidget()->height() - top);
        setVisible(column.has_value());
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override
    {
        QPainter(this).fillRect(rect(), kind_ == Kind::Pin ? palette().color(QPalette::Active, QPalette::Highlight)
                                                           : Theme::current().dimText);
    }

private:
    Kind kind_;
    const QWidget& ruler_;
};

} // namespace

void addOverlays(const TimeAxis& axis, const QWidget& ruler, QWidget* view)
{
    new SelectionShade(axis, ruler, view);
    auto* pin = new CursorLine(CursorLine::Kind::Pin, ruler, view);
    const auto placePin = [pin, &axis] {
        const auto time = axis.pinned();
        const bool inView = time && axis.scale().visible.contains(*time);
        pin->place(inView ? std::optional(axis.left() + qRound(axis.scale().columnOf(*time))) : std::nullopt);
    };
    QObject::connect(&axis, &TimeAxis::pinChanged, pin, placePin);
    QObject::connect(&axis, &TimeAxis::changed, pin, placePin);

    auto* cursor = new CursorLine(CursorLine::Kind::Cursor, ruler, view);
    QObject::connect(&axis, &TimeAxis::cursorMoved, cursor, [cursor, &axis] { cursor->place(axis.cursorX()); });
}

void paintSelection(QPainter& painter, const TimeAxis& axis, int top, int bottom)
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

} // namespace loadline::ui

#include "ui/timeline/axis/upright_lines.h"

#include "ui/session/time_axis.h"
#include "ui/theme/theme.h"

#include <QPainter>
#include <QWidget>

namespace loadline::ui {
namespace {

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

void addUprightLines(const TimeAxis& axis, const QWidget& ruler, QWidget* view)
{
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

} // namespace loadline::ui

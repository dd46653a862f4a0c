#include "ui/widgets/cell_text.h"

#include <QPainter>
#include <QStyle>

namespace loadline::ui {

void CellText::draw(QPainter& painter, const QRect& room, Qt::Alignment alignment, const QString& text,
                    Qt::TextElideMode elision)
{
    if (text.isEmpty() || room.width() <= 0) {
        return;
    }
    const Key key{text, painter.font(), room.width(), elision};
    QStaticText* line = lines_.object(key);
    if (line == nullptr) {
        line =
            new QStaticText(painter.fontMetrics().elidedText(QString(text).replace(u'\n', u' '), elision, key.width));
        line->setTextFormat(Qt::PlainText);
        line->prepare(painter.transform(), key.font);
        lines_.insert(key, line);
    }
    const bool atRight = QStyle::visualAlignment(painter.layoutDirection(), alignment).testFlag(Qt::AlignRight);
    const QSizeF size = line->size();
    const int top = room.y() + (room.height() - qRound(size.height())) / 2;
    painter.drawStaticText(QPointF(room.x() + (atRight ? room.width() - size.width() : 0), top), *line);
}

} // namespace loadline::ui

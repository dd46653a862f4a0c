#include "ui/widgets/labels.h"

#include "ui/theme/theme.h"

#include <QBoxLayout>
#include <QLabel>
#include <QScrollArea>

namespace loadline::ui {

QLabel* plainLabel(const QString& text)
{
    auto* label = new QLabel;
    label->setTextFormat(Qt::PlainText);
    label->setText(text);
    return label;
}

QLabel* wrappingLabel(const QString& text)
{
    QLabel* label = plainLabel(text);
    label->setWordWrap(true);
    label->setMinimumWidth(1);
    return label;
}

QVBoxLayout* flushColumn(QWidget* widget, int spacing)
{
    auto* column = new QVBoxLayout(widget);
    column->setContentsMargins({});
    column->setSpacing(spacing);
    return column;
}

void scrollVertically(QScrollArea& area, QWidget* content)
{
    area.setWidget(content);
    content->setBackgroundRole(QPalette::Base);
    area.setWidgetResizable(true);
    area.setFrameShape(QFrame::NoFrame);
    area.setFocusPolicy(Qt::NoFocus);
    area.setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
}

void setColor(QWidget& widget, QPalette::ColorRole role, const QColor& color)
{
    QPalette palette = widget.palette();
    palette.setColor(role, color);
    widget.setPalette(palette);
}

QColor goodColor()
{
    return Theme::current().dark ? 0x5fd08a : 0x1a7f45;
}

} // namespace loadline::ui

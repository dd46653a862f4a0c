#include "ui/timeline/tracks/empty_state.h"

#include "ui/theme/theme.h"

#include <QPainter>

namespace loadline::ui {

EmptyState::EmptyState(QWidget* parent) : QWidget(parent)
{
    setAccessibleName(tr("Tick a process in the list to watch it"));
    setAccessibleDescription(
        tr("Its CPU, memory and threads appear here, with those of its children.\n"
           "Ctrl+Shift+W watches by name, across restarts; Ctrl+R launches a job on this machine.\n"
           "Ctrl+Shift+O lists earlier recordings."));
    setMinimumHeight(7 * fontMetrics().height());
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Expanding);
}

void EmptyState::paintEvent(QPaintEvent* /*event*/)
{
    const Theme theme = Theme::current();
    QPainter painter(this);
    painter.fillRect(0, 0, width(), 1, theme.rule);

    const int divide = height() / 2 - fontMetrics().height() / 2;
    painter.setFont(scaledFont(1.2, QFont::DemiBold));
    painter.setPen(theme.text);
    painter.drawText(0, 0, width(), divide - 4, Qt::AlignHCenter | Qt::AlignBottom, accessibleName());
    painter.setFont(font());
    painter.setPen(theme.dimText);
    painter.drawText(rect().adjusted(12, divide + 4, -12, 0), Qt::AlignHCenter | Qt::TextWordWrap,
                     accessibleDescription());
}

} // namespace loadline::ui

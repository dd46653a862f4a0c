#include "ui/shell/live_indicator.h"

#include "ui/theme/theme.h"
#include "ui/widgets/labels.h"

#include <QPainter>

#include <algorithm>

namespace loadline::ui {

LiveIndicator::LiveIndicator(QWidget* parent) : QWidget(parent)
{
    QFont capitals = scaledFont(0.88, QFont::Bold);
    capitals.setLetterSpacing(QFont::PercentageSpacing, 106);
    setFont(capitals);
    setSizePolicy(QSizePolicy::MinimumExpanding, QSizePolicy::Preferred);
    refresh();
}

void LiveIndicator::setPaused(bool paused)
{
    paused_ = paused;
    refresh();
}

void LiveIndicator::setState(Feed::State state)
{
    state_ = state;
    setToolTip(state == Feed::State::Unfinished
                   ? tr("The file has no end mark: its recorder was killed, or is still at work. "
                        "What is added to it will appear here.")
                   : QString());
    refresh();
}

void LiveIndicator::setStorage(const Feed::Storage& storage)
{
    if (recording_ == storage.failed) {
        recording_ = !storage.failed;
        refresh();
    }
}

void LiveIndicator::setOffline(bool offline)
{
    offline_ = offline;
    refresh();
}

void LiveIndicator::setOrigin(const QString& origin)
{
    origin_ = origin;
    refresh();
}

QString LiveIndicator::text() const
{
    switch (state_) {
    case Feed::State::Loading:
        return tr("LOADING");
    case Feed::State::Following:
        return tr("FOLLOWING THE FILE");
    case Feed::State::Unfinished:
        return tr("FILE · UNFINISHED");
    case Feed::State::Complete:
        return origin_;
    case Feed::State::Stopped:
        return tr("STOPPED");
    case Feed::State::Live:
        break;
    }
    if (offline_) {
        return tr("NO LINK");
    }
    if (!recording_) {
        return paused_ ? tr("PAUSED · NOT RECORDING") : tr("LIVE · NOT RECORDING");
    }
    return paused_ ? tr("PAUSED · STILL RECORDING") : tr("LIVE");
}

QString LiveIndicator::briefText(bool paused) const
{
    if (state_ != Feed::State::Live || offline_) {
        return text();
    }
    if (!recording_) {
        return tr("NOT RECORDING");
    }
    return paused ? tr("PAUSED") : tr("LIVE");
}

QColor LiveIndicator::color() const
{
    const bool live = state_ == Feed::State::Live;
    if (state_ == Feed::State::Stopped || (live && (paused_ || offline_ || !recording_))) {
        return Theme::current().warning;
    }
    return live || state_ == Feed::State::Following ? goodColor() : Theme::current().dimText;
}

void LiveIndicator::refresh()
{
    setAccessibleName(text());
    updateGeometry();
    update();
}

QSize LiveIndicator::sizeHint() const
{
    const int line = fontMetrics().height();
    // The same whether paused or not, so that Pause stays under the pointer.
    const int widest =
        std::max(fontMetrics().horizontalAdvance(briefText(true)), fontMetrics().horizontalAdvance(briefText(false)));
    return {widest + 2 * line, line};
}

void LiveIndicator::paintEvent(QPaintEvent* /*event*/)
{
    const int line = fontMetrics().height();
    const QString shown = fontMetrics().horizontalAdvance(text()) + 2 * line <= width() ? text() : briefText(paused_);

    QPainter painter(this);
    painter.translate(width() - fontMetrics().horizontalAdvance(shown) - 2 * line, 0);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(color());
    painter.drawText(rect().adjusted(line + line / 4, 0, 0, 0), Qt::AlignLeft | Qt::AlignVCenter, shown);
    painter.setPen(Qt::NoPen);
    painter.setBrush(color());
    painter.drawEllipse(QPointF(line * 0.6, height() / 2.0), line * 0.3, line * 0.3);
}

} // namespace loadline::ui

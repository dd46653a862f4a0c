#include "ui/timeline/summary/overview.h"

#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/timeline/axis/event_index.h"
#include "ui/timeline/tracks/track_header.h"

#include <QAction>
#include <QMouseEvent>
#include <QPainter>
#include <QToolButton>

#include <algorithm>

namespace loadline::ui {
namespace {

constexpr int overviewMargin = 2;
constexpr int grabDistance = 4; ///< How far from an edge it can be grabbed.
constexpr int minWindow = 7;
constexpr int pixelsPerCell = 2;
constexpr double fillShare = 0.35; ///< Pale enough for the lines to show on it.

/// Grey for the second layer of a subsystem.
QColor hueOf(const Sparklines::Layer& layer, const Sparklines& sparklines, const Theme& theme)
{
    const auto first = std::ranges::find(sparklines.layers(), layer.subsystem, &Sparklines::Layer::subsystem);
    return &*first == &layer ? theme.hue(layer.subsystem) : blend(theme.faint, theme.dimText, 0.5);
}

/// The first layer is filled, and the others are lines over it. Each breaks off where nothing was measured.
void paintSparklines(QPainter& painter, const Sparklines& sparklines, const TimeScale& scale, int height)
{
    const Theme theme = Theme::current();
    for (const Sparklines::Layer& layer : sparklines.layers()) {
        const bool filled = &layer == &sparklines.layers().front();
        const QColor hue = hueOf(layer, sparklines, theme);
        const QColor fill = blend(theme.background, hue, fillShare);
        const double ceiling = layer.ceiling();
        int before = 0; // The row of the cell to the left, if that has a value.
        for (std::size_t i = 0; i < layer.cells.size(); ++i) {
            if (!layer.cells[i]) {
                continue;
            }
            const TimeRange range = sparklines.rangeOf(i);
            const int x = qRound(scale.columnOf(range.from));
            const int width = std::max(qRound(scale.columnOf(range.to)) - x, 1);
            const int y = height - 1 - qRound(std::clamp(*layer.cells[i] / ceiling, 0.0, 1.0) * (height - 4));
            if (filled) {
                painter.fillRect(x, y, width, height - y, fill);
            } else {
                painter.fillRect(x, y, width, 1, hue);
                const int from = i > 0 && layer.cells[i - 1] ? before : y;
                painter.fillRect(x, std::min(y, from), 1, std::abs(y - from) + 1, hue);
            }
            before = y;
        }
    }
}

QColor translucent(QColor color, float alpha)
{
    color.setAlphaF(alpha);
    return color;
}

} // namespace

Overview::Overview(const TimeAxis& axis, const EventIndex& events, QWidget* parent)
    : QWidget(parent), axis_(axis), events_(events), liveButton_(new QToolButton(this))
{
    setAccessibleName(tr("Overview of the whole recording"));
    setToolTip(tr("The whole recording. Click to go there, drag the frame or its edges, double-click to see all."));
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
    setFont(smallFont());
    setMouseTracking(true);
    liveButton_->setObjectName("liveButton");
    liveButton_->setToolButtonStyle(Qt::ToolButtonTextOnly);
    liveButton_->hide();
    connect(&axis, &TimeAxis::changed, this, [this] {
        const SnapshotPtr& shown = axis_.snapshot();
        present(newest_ && newest_->extent().to > shown->extent().to ? newest_ : shown);
        const QSize size = liveButton_->sizeHint().boundedTo({axis_.left(), height()});
        liveButton_->setGeometry(
            {{axis_.left() - size.width() - 2 * grabDistance, (height() - size.height()) / 2}, size});
    });
    connect(&axis, &TimeAxis::selectionChanged, this, qOverload<>(&QWidget::update));
    connect(&axis, &TimeAxis::pinChanged, this, qOverload<>(&QWidget::update));
}

void Overview::present(const SnapshotPtr& newest)
{
    newest_ = newest;
    update();
}

void Overview::forget()
{
    newest_ = nullptr;
    sparklines_ = {};
    cache_ = {};
}

TimeRange Overview::extent() const
{
    if (!axis_.snapshot()) {
        return newest_->extent();
    }
    const TimeRange all = axis_.extent();
    const TimeRange own = newest_->extent(); // It goes on growing in a pause.
    const bool otherHosts = all.from < axis_.snapshot()->extent().from || axis_.snapshot()->extent() == TimeRange();
    return {otherHosts ? all.from : own.from, std::max(all.to, own.to)};
}

void Overview::setLiveAction(QAction* action)
{
    liveButton_->setDefaultAction(action);
    connect(action, &QAction::visibleChanged, this, [this, action] {
        liveButton_->setVisible(action->isVisible());
        update();
    });
}

QSize Overview::sizeHint() const
{
    return {0, 5 * fontMetrics().height() / 2 + 2 * overviewMargin};
}

/// A young recording is shorter than the view, and is then drawn just as on the charts.
TimeScale Overview::scale() const
{
    if (drag_) {
        return drag_->scale;
    }
    const TimeRange whole = extent();
    const TimeRange visible = axis_.scale().visible;
    return {{std::min(whole.from, visible.from), std::max(whole.to, visible.to)}, axis_.scale().width};
}

QRect Overview::strip() const
{
    return {axis_.left(), overviewMargin, axis_.scale().width, height() - 2 * overviewMargin};
}

int Overview::xOf(Nanoseconds time) const
{
    const TimeScale whole = scale();
    return axis_.left() + qRound(whole.columnOf(std::clamp(time, whole.visible.from, whole.visible.to)));
}

QRect Overview::windowRect() const
{
    const QRect area = strip();
    const int from = xOf(axis_.scale().visible.from);
    const int exact = xOf(axis_.scale().visible.to) - from + 1;
    const int width = std::max(exact, minWindow);
    const int left = std::max(std::min(from - (width - exact) / 2, area.right() + 1 - width), area.left());
    return {left, area.top(), width, area.height()};
}

Overview::Zone Overview::zoneAt(int x) const
{
    if (!axis_.snapshot() || x < strip().left() - grabDistance || x > strip().right() + grabDistance) {
        return Zone::None;
    }
    const QRect frame = windowRect();
    const int inside = frame.width() > 4 * grabDistance ? grabDistance : -1; // A narrow one is resized from outside.
    if (x < frame.left() - grabDistance || x > frame.right() + grabDistance) {
        return Zone::Outside;
    }
    if (x <= frame.left() + inside) {
        return Zone::Start;
    }
    if (x >= frame.right() - inside) {
        return Zone::End;
    }
    return frame == strip() ? Zone::Everything : Zone::Middle;
}

void Overview::mousePressEvent(QMouseEvent* event)
{
    const int x = event->position().toPoint().x();
    const Zone zone = zoneAt(x);
    if (event->button() != Qt::LeftButton || zone == Zone::None) {
        return;
    }
    parentWidget()->setFocus(Qt::MouseFocusReason);
    drag_ = Drag{zone, x, axis_.scale().visible, scale()};
    if (zone == Zone::Outside) {
        const Nanoseconds length = drag_->visible.length();
        const Nanoseconds from = drag_->scale.timeAt(x - axis_.left()) - length / 2;
        drag_->visible = {from, from + length};
        emit rangeRequested(drag_->visible);
    }
}

void Overview::mouseMoveEvent(QMouseEvent* event)
{
    const int x = event->position().toPoint().x();
    if (drag_ && event->buttons().testFlag(Qt::LeftButton)) {
        dragTo(x);
        return;
    }
    drag_.reset();
    const Zone zone = zoneAt(x);
    setCursor(zone == Zone::Start || zone == Zone::End ? Qt::SizeHorCursor
              : zone == Zone::Middle                   ? Qt::OpenHandCursor
                                                       : Qt::ArrowCursor);
}

void Overview::dragTo(int x)
{
    const TimeScale& whole = drag_->scale;
    const Nanoseconds grabbed = whole.timeAt(drag_->x - axis_.left());
    const Nanoseconds shift = whole.timeAt(x - axis_.left()) - grabbed;
    auto [from, to] = drag_->visible;
    const Nanoseconds least = std::min(to - from, whole.timeAt(1) - whole.visible.from);
    if (drag_->zone == Zone::Start) {
        from = std::min(std::max(from + shift, whole.visible.from), to - least);
        // A range that ends past the newest frame keeps the view live.
        const Nanoseconds ahead = axis_.live() ? std::chrono::hours(24) : Nanoseconds{0};
        emit rangeRequested({from + ahead, to + ahead});
    } else if (drag_->zone == Zone::End) {
        emit rangeRequested({from, std::max(std::min(to + shift, whole.visible.to), from + least)});
    } else if (drag_->zone != Zone::Everything) {
        emit rangeRequested({from + shift, to + shift});
    } else if (std::abs(x - drag_->x) >= grabDistance) {
        const Nanoseconds reached = std::clamp(grabbed + shift, whole.visible.from, whole.visible.to);
        emit rangeRequested({std::min(grabbed, reached), std::max(grabbed, reached)});
    }
}

void Overview::mouseReleaseEvent(QMouseEvent* /*event*/)
{
    drag_.reset();
    update();
}

void Overview::mouseDoubleClickEvent(QMouseEvent* event)
{
    drag_.reset();
    if (event->button() == Qt::LeftButton && zoneAt(event->position().toPoint().x()) != Zone::None) {
        emit wholeRequested();
    }
}

void Overview::changeEvent(QEvent* event)
{
    if (event->type() == QEvent::PaletteChange) {
        cache_ = {};
    }
    QWidget::changeEvent(event);
}

/// Redraws only once something has moved by half a pixel, which with a day of data is about twice a minute.
void Overview::refreshCache()
{
    const TimeScale whole = scale();
    const Nanoseconds end = newest_->extent().to;
    const Nanoseconds slack = whole.timeAt(0.5) - whole.visible.from;
    const auto near = [slack](Nanoseconds a, Nanoseconds b) { return std::chrono::abs(a - b) <= slack; };
    const QSize pixels = strip().size() * devicePixelRatioF();
    if (cache_.size() == pixels && near(cachedRange_.from, whole.visible.from) &&
        near(cachedRange_.to, whole.visible.to) && near(cachedEnd_, end)) {
        return;
    }
    cachedRange_ = whole.visible;
    cachedEnd_ = end;
    sparklines_.update(*newest_, whole.width / pixelsPerCell);
    cache_ = QPixmap(pixels);
    cache_.setDevicePixelRatio(devicePixelRatioF());
    cache_.fill(Theme::current().background);
    QPainter painter(&cache_);
    paintSparklines(painter, sparklines_, whole, strip().height());
}

void Overview::paintLegend(QPainter& painter) const
{
    const Theme theme = Theme::current();
    const QFontMetrics metrics = fontMetrics();
    const int right = (liveButton_->isVisible() ? liveButton_->x() : axis_.left()) - grabDistance;
    QRect line(TrackHeader::indent, height() / 2 - metrics.height(), right - TrackHeader::indent, metrics.height());
    const QString length = durationText(std::chrono::floor<std::chrono::seconds>(extent().length()));
    const QString title = tr("Whole recording, %1").arg(length);
    painter.setPen(theme.dimText);
    painter.drawText(line, Qt::AlignVCenter, metrics.horizontalAdvance(title) <= line.width() ? title : length);

    line.translate(0, metrics.height());
    const int swatch = metrics.height() / 2;
    for (const Sparklines::Layer& layer : sparklines_.layers()) {
        const int width = swatch + grabDistance + metrics.horizontalAdvance(layer.name);
        if (width > line.width()) {
            break;
        }
        const bool filled = &layer == &sparklines_.layers().front();
        const QColor hue = hueOf(layer, sparklines_, theme);
        const int thickness = filled ? swatch : 2;
        painter.fillRect(line.left(), line.center().y() + 1 - thickness / 2, swatch, thickness,
                         filled ? blend(theme.background, hue, fillShare) : hue);
        painter.drawText(line.adjusted(swatch + grabDistance, 0, 0, 0), Qt::AlignVCenter, layer.name);
        line.setLeft(line.left() + width + 2 * grabDistance);
    }
}

void Overview::paintEvent(QPaintEvent* /*event*/)
{
    if (!axis_.snapshot()) {
        return;
    }
    refreshCache();
    const Theme theme = Theme::current();
    const QColor accent = palette().color(QPalette::Active, QPalette::Highlight);
    const QRect area = strip();
    const QRect frame = windowRect();
    QPainter painter(this);
    paintLegend(painter);
    painter.drawPixmap(area.topLeft(), cache_);

    const QColor dimming = translucent(blend(theme.background, theme.text, 0.16), 0.45F);
    painter.fillRect(area.left(), area.top(), frame.left() - area.left(), area.height(), dimming);
    painter.fillRect(frame.right() + 1, area.top(), area.right() - frame.right(), area.height(), dimming);
    if (const auto selection = axis_.selection()) {
        const int from = xOf(selection->from);
        painter.fillRect(from, area.top(), xOf(selection->to) - from + 1, area.height(), translucent(accent, 0.35F));
    }
    for (const int column : columnsWith(events_.markers(), scale(), 3)) {
        painter.fillRect(area.left() + column, area.top(), 1, area.height() / 4, theme.dimText);
    }
    if (const auto pinned = axis_.pinned()) {
        painter.fillRect(xOf(*pinned), area.top(), 1, area.height(), accent);
    }
    painter.setPen(theme.dimText);
    painter.drawRect(frame.adjusted(0, 0, -1, -1));
    for (const int x : {frame.left(), frame.right()}) {
        painter.fillRect(x - 1, area.top() + area.height() / 4, 3, area.height() / 2, theme.dimText);
    }
}

} // namespace loadline::ui

#include "ui/timeline/axis/ruler.h"

#include "ui/session/time_axis.h"
#include "ui/theme/clock_time.h"
#include "ui/theme/reading_text.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/timeline/axis/event_index.h"
#include "ui/timeline/tracks/track_header.h"

#include <QDateTime>
#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

#include <algorithm>
#include <array>

namespace loadline::ui {
namespace {

using namespace std::chrono_literals;

constexpr int tickHeight = 4;
constexpr int markHeight = 7;
constexpr int markSpacing = 8;
constexpr int rulerPadding = 6;
constexpr std::size_t maxEventsInToolTip = 6;

/// `pattern` takes the name and the PID.
QStringList describe(EventIndex::Entries entries, const QString& pattern, const Snapshot& snapshot)
{
    QStringList lines;
    for (const auto& entry : entries.first(std::min(entries.size(), maxEventsInToolTip))) {
        const ProcessInfo* process = snapshot.directory()->process(entry.process);
        const QString name = process != nullptr ? displayText(process->name) : QString();
        lines << momentText(snapshot.recording().start, entry.time) + QStringLiteral("  ") +
                     pattern.arg(name.isEmpty() ? Ruler::tr("A process") : name, QString::number(entry.process.id));
    }
    if (entries.size() > maxEventsInToolTip) {
        lines << Ruler::tr("and %1 more").arg(entries.size() - maxEventsInToolTip);
    }
    return lines;
}

} // namespace

struct Ruler::Pill {
    QRect box;
    QString text;
    QColor fill;
    QColor textColor;
};

Ruler::Ruler(TimeAxis& axis, const EventIndex& events, QWidget* parent) : QWidget(parent), axis_(axis), events_(events)
{
    setAccessibleName(tr("Time"));
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
    axis.followPointerOver(this);
    connect(&axis, &TimeAxis::changed, this, [this] {
        startColumns_ = columnsWith(events_.starts(), axis_.scale(), markSpacing);
        exitColumns_ = columnsWith(events_.exits(), axis_.scale(), markSpacing);
        update();
    });
    connect(&axis, &TimeAxis::cursorMoved, this, qOverload<>(&QWidget::update));
    connect(&axis, &TimeAxis::selectionChanged, this, qOverload<>(&QWidget::update));
    connect(&axis, &TimeAxis::pinChanged, this, [this] { setAccessibleDescription(pinLabel()); });
}

void Ruler::setLoading(bool loading)
{
    loading_ = loading;
    update();
}

QSize Ruler::sizeHint() const
{
    return {0, fontMetrics().height() + markHeight + rulerPadding};
}

QString Ruler::tickLabel(Nanoseconds time) const
{
    const Nanoseconds step = axis_.tickStep();
    if (axis_.clockTime()) {
        return clockTickLabel(axis_.snapshot()->recording().start, time, step);
    }
    if (axis_.live()) {
        return time == axis_.latest() ? tr("now") : u'−' + durationText(axis_.latest() - time);
    }
    return stopwatchText(time, step >= 1s ? 0 : step >= 100ms ? 1 : 2);
}

QString Ruler::caption() const
{
    if (loading_) {
        return tr("Reading the original samples…");
    }
    const WallTime start = axis_.snapshot()->recording().start;
    if (axis_.clockTime()) {
        return clockAt(start, axis_.scale().visible.from).toString(QStringLiteral("ddd yyyy-MM-dd, t"));
    }
    return axis_.live() ? QString()
                        : tr("Time since %1").arg(clockAt(start, 0s).toString(QStringLiteral("yyyy-MM-dd HH:mm:ss")));
}

QString Ruler::timeLabel(Nanoseconds time) const
{
    const bool fine = axis_.scale().visible.length() <= 10min;
    QString clock = clockAt(axis_.snapshot()->recording().start, time)
                        .toString(fine ? QStringLiteral("HH:mm:ss.zzz") : QStringLiteral("ddd HH:mm:ss"));
    if (axis_.clockTime() || time < 0s || (axis_.live() && time > axis_.latest())) {
        return clock;
    }
    return (axis_.live() ? tickLabel(time) : stopwatchText(time, fine ? 2 : 0)) + QStringLiteral("  ·  ") + clock;
}

QString Ruler::pinLabel() const
{
    const auto time = axis_.pinned();
    if (!time || !axis_.snapshot()) {
        return {};
    }
    const TimeRange visible = axis_.scale().visible;
    const QString text = tr("Pinned %1").arg(timeLabel(*time));
    return *time < visible.from ? QStringLiteral("← ") + text : *time > visible.to ? text + QStringLiteral(" →") : text;
}

QString Ruler::toolTipAt(int x) const
{
    QStringList lines;
    if (axis_.isOverPlots(x)) {
        const int column = x - axis_.left();
        const TimeRange near{axis_.scale().timeAt(column - markSpacing), axis_.scale().timeAt(column + markSpacing)};
        lines << describe(within(events_.starts(), near), tr("▲ %1 (%2) started"), *axis_.snapshot())
              << describe(within(events_.exits(), near), tr("▼ %1 (%2) exited"), *axis_.snapshot());
    }
    return lines.isEmpty() ? tr("Drag to select a range. Click to pin an instant; Esc clears both.")
                           : lines.join(u'\n');
}

bool Ruler::event(QEvent* event)
{
    if (event->type() != QEvent::ToolTip) {
        return QWidget::event(event);
    }
    const auto* help = static_cast<QHelpEvent*>(event);
    QToolTip::showText(help->globalPos(), plainToolTip(toolTipAt(help->x())), this);
    return true;
}

/// Centred on `x` as far as the ruler's end allows.
QRect Ruler::labelBox(int x, int labelWidth) const
{
    return {std::min(x - labelWidth / 2, width() - labelWidth - 2), 1, labelWidth, height() - markHeight - 2};
}

/// Each steps aside for those before it, and is left out if there is no room.
std::vector<Ruler::Pill> Ruler::pills() const
{
    const Theme theme = Theme::current();
    const QColor accent = palette().color(QPalette::Active, QPalette::Highlight);
    const QFontMetrics metrics(smallFont());
    std::vector<Pill> placed;
    const auto add = [&](int x, const QString& text, const QColor& fill, const QColor& textColor) {
        QRect box = labelBox(x, metrics.horizontalAdvance(text) + 2 * rulerPadding);
        const int wanted = std::max(box.left(), axis_.left() - rulerPadding);
        std::vector<int> places{wanted};
        for (const Pill& other : placed) {
            places.insert(places.end(),
                          {other.box.right() + rulerPadding, other.box.left() - rulerPadding - box.width()});
        }
        std::ranges::sort(places, {}, [wanted](int left) { return std::abs(left - wanted); });
        for (const int left : places) {
            box.moveLeft(left);
            if (left >= 0 && box.right() < width() &&
                std::ranges::none_of(placed, [&](const Pill& other) { return other.box.intersects(box); })) {
                placed.push_back({box, text, fill, textColor});
                return;
            }
        }
    };

    std::optional<int> pinX;
    if (const auto time = axis_.pinned()) {
        const TimeRange visible = axis_.scale().visible;
        pinX = axis_.left() + qRound(axis_.scale().columnOf(std::clamp(*time, visible.from, visible.to)));
        add(*pinX, pinLabel(), accent, palette().color(QPalette::Active, QPalette::HighlightedText));
    }
    if (const auto columns = axis_.selectedColumns()) {
        add((columns->first + columns->second) / 2, durationText(axis_.selection()->length()),
            blend(theme.background, accent, 0.3), theme.text);
    }
    if (const auto x = axis_.cursorX(); x && x != pinX) {
        add(*x, timeLabel(axis_.instant()), blend(theme.background, theme.text, 0.8), theme.background);
    }
    return placed;
}

void Ruler::paintStartsAndExits(QPainter& painter) const
{
    const Theme theme = Theme::current();
    const auto paint = [&](const std::vector<int>& columns, double tip, double base, const QColor& color) {
        painter.setBrush(color);
        for (const int column : columns) {
            const double x = axis_.left() + column + 0.5;
            const std::array<QPointF, 3> corners{{{x, tip}, {x + 4.5, base}, {x - 4.5, base}}};
            painter.drawConvexPolygon(corners.data(), corners.size());
        }
    };
    painter.setPen(theme.background); // Separates an exit from the start that follows it.
    paint(exitColumns_, height(), height() - markHeight, blend(theme.background, theme.text, 0.8));
    paint(startColumns_, height() - markHeight, height(), theme.hue(Subsystem::Cpu));
}

void Ruler::paintEvent(QPaintEvent* /*event*/)
{
    if (!axis_.snapshot()) {
        return;
    }
    const Theme theme = Theme::current();
    QPainter painter(this);
    painter.setFont(smallFont());
    painter.setPen(theme.dimText);
    const std::vector<Pill> shown = pills();
    QRegion taken;
    for (const Pill& pill : shown) {
        taken += pill.box;
    }
    const auto paintIfFree = [&](const QRect& box, const QString& text) {
        if (!text.isEmpty() && !taken.intersects(box.adjusted(-rulerPadding, 0, rulerPadding, 0))) {
            painter.drawText(box, Qt::AlignCenter, text);
            taken += box;
        }
    };
    const auto boxFor = [&](int x, const QString& text) {
        return labelBox(x, painter.fontMetrics().horizontalAdvance(text) + 2);
    };

    const QString title =
        painter.fontMetrics().elidedText(caption(), Qt::ElideRight, axis_.left() - TrackHeader::indent);
    QRect titleBox = boxFor(0, title);
    titleBox.moveLeft(TrackHeader::indent - 1);
    paintIfFree(titleBox, title);
    for (const Nanoseconds tick : axis_.ticks()) {
        const int x = axis_.left() + qRound(axis_.scale().columnOf(tick));
        const QString label = tickLabel(tick);
        painter.fillRect(x, height() - tickHeight, 1, tickHeight, theme.faint);
        paintIfFree(boxFor(x, label), label);
    }

    painter.setRenderHint(QPainter::Antialiasing);
    paintStartsAndExits(painter);
    for (const Pill& pill : shown) {
        painter.setPen(Qt::NoPen);
        painter.setBrush(pill.fill);
        painter.drawRoundedRect(pill.box, 4, 4);
        painter.setPen(pill.textColor);
        painter.drawText(pill.box, Qt::AlignCenter, pill.text);
    }
}

} // namespace loadline::ui

#include "ui/timeline/axis/marker_lane.h"

#include "ui/session/time_axis.h"
#include "ui/theme/clock_time.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/timeline/tracks/track_header.h"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

#include <algorithm>

namespace loadline::ui {
namespace {

using namespace std::chrono_literals;
using Entries = EventIndex::Entries;

constexpr int markerPadding = 4;
constexpr int markerSpacing = 2;
constexpr int stemHeight = 3;
constexpr std::size_t maxNamedInToolTip = 10;

/// Groups by cells that are fixed in time, so that labels do not change as they scroll. A group also takes in the
/// next cell if that would leave it less than half a cell for its label.
std::vector<Entries> groupsOf(Entries markers, Nanoseconds cell)
{
    std::vector<Entries> groups;
    while (!markers.empty()) {
        const Nanoseconds first = markers.front().time;
        const Nanoseconds nearest = within(markers, {first, first + cell / 2}).back().time;
        groups.push_back(within(markers, {first, std::max(nearest, (nearest / cell + 1) * cell - 1ns)}));
        markers = markers.subspan(groups.back().size());
    }
    return groups;
}

QString nameOf(const EventIndex::Entry& marker)
{
    constexpr qsizetype maxLength = 200;
    return marker.text.empty() ? MarkerLane::tr("marker") : displayText(marker.text).left(maxLength);
}

} // namespace

MarkerLane::MarkerLane(TimeAxis& axis, const EventIndex& events, QWidget* parent)
    : QWidget(parent), axis_(axis), events_(events)
{
    setAccessibleName(tr("Markers"));
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
    setFont(smallFont());
    hide();
    axis.followPointerOver(this);
    connect(&axis, &TimeAxis::changed, this, &MarkerLane::layOut);
}

const MarkerLane::Label* MarkerLane::labelAt(int x) const
{
    const auto found = std::ranges::find_if(
        labels_, [x](const Label& label) { return label.box.left() - markerSpacing <= x && x <= label.box.right(); });
    return found == labels_.end() ? nullptr : &*found;
}

QSize MarkerLane::sizeHint() const
{
    return {0, fontMetrics().height() + markerSpacing + stemHeight};
}

void MarkerLane::layOut()
{
    const TimeScale& scale = axis_.scale();
    const QFontMetrics metrics = fontMetrics();
    const int digit = metrics.horizontalAdvance(u'0');
    const Nanoseconds cell = std::max(scale.timeAt(14 * digit) - scale.visible.from, 1ns);
    const auto groups = groupsOf(within(events_.markers(), scale.visible), cell);
    const auto xOf = [&](Entries group) { return axis_.left() + qRound(scale.columnOf(group.front().time)); };

    labels_.clear();
    int free = axis_.left();
    for (std::size_t i = 0; i < groups.size(); ++i) {
        const bool last = i + 1 == groups.size();
        const int x = xOf(groups[i]);
        const int end = last ? axis_.left() + scale.width + 2 * markerPadding : xOf(groups[i + 1]) - markerSpacing;
        // The last one may reach back, or a marker that was just set would have no room for its name.
        const int room = std::min(end - (last ? free : x), 40 * digit);
        const QString text = textOf(groups[i], room - 2 * markerPadding);
        const int width = std::min(metrics.horizontalAdvance(text) + 2 * markerPadding, room);
        const QRect box(std::min(x, end - width), 0, width, metrics.height() + markerSpacing);
        labels_.push_back({box,
                           text,
                           {groups[i].front().time, groups[i].back().time},
                           std::ranges::any_of(groups[i], &EventIndex::Entry::alert)});
        free = box.right() + 1 + markerSpacing;
    }
    stems_ = columnsWith(events_.markers(), scale, 2);
    setVisible(!events_.markers().empty());
    update();
}

QString MarkerLane::textOf(Entries group, int room) const
{
    constexpr qsizetype minLetters = 4;
    const QFontMetrics metrics = fontMetrics();
    const QString name = nameOf(group.front());
    if (group.size() == 1) {
        return metrics.elidedText(name, Qt::ElideMiddle, room);
    }
    const QString more = QStringLiteral(" +%1").arg(group.size() - 1);
    const QString shown = metrics.elidedText(name, Qt::ElideMiddle, room - metrics.horizontalAdvance(more));
    if (shown == name || shown.size() > minLetters) {
        return shown + more;
    }
    const QString count = QStringLiteral("×%1").arg(group.size());
    return metrics.horizontalAdvance(count) <= room || group.size() < 1000 ? count
                                                                           : tr("×%1k").arg(group.size() / 1000);
}

QString MarkerLane::toolTipOf(const Label& label) const
{
    const Entries group = within(events_.markers(), label.times);
    QStringList lines;
    for (const auto& marker : group.first(std::min(group.size(), maxNamedInToolTip))) {
        lines << momentText(axis_.snapshot()->recording().start, marker.time) + QStringLiteral("  ") + nameOf(marker);
    }
    if (group.size() > maxNamedInToolTip) {
        lines << tr("and %1 more").arg(group.size() - maxNamedInToolTip);
    }
    return lines.join(u'\n');
}

bool MarkerLane::event(QEvent* event)
{
    if (event->type() != QEvent::ToolTip) {
        return QWidget::event(event);
    }
    const auto* help = static_cast<QHelpEvent*>(event);
    const Label* label = labelAt(help->x());
    const QString hint = tr("Double-click between two markers to select that phase.\n"
                            "Alt+Left and Alt+Right go from marker to marker.");
    QToolTip::showText(help->globalPos(), plainToolTip(label != nullptr ? toolTipOf(*label) : hint), this);
    return true;
}

void MarkerLane::paintEvent(QPaintEvent* event)
{
    const Theme theme = Theme::current();
    const QColor hue = theme.hue(Subsystem::Program);
    QPainter painter(this);
    painter.setPen(theme.dimText);
    painter.drawText(QRect(TrackHeader::indent, 0, axis_.left(), height() - stemHeight), Qt::AlignVCenter,
                     tr("Markers"));
    painter.setPen(theme.text);
    for (const Label& label : labels_) {
        if (label.box.intersects(event->rect())) {
            const QColor color = label.alert ? theme.warning : hue;
            painter.fillRect(label.box, blend(theme.background, color, 0.25));
            painter.drawText(label.box, Qt::AlignCenter, label.text);
            const int x = axis_.left() + qRound(axis_.scale().columnOf(label.times.from));
            if (x == label.box.left()) {
                painter.fillRect(x, 0, 1, height(), color);
            }
        }
    }
    for (const int column : stems_) {
        painter.fillRect(axis_.left() + column, height() - stemHeight, 1, stemHeight, hue);
    }
}

} // namespace loadline::ui

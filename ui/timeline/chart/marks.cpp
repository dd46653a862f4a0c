#include "ui/timeline/chart/marks.h"

#include "ui/theme/names.h"
#include "ui/theme/reading_text.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"

#include <QCoreApplication>
#include <QPainter>

#include <algorithm>
#include <cmath>
#include <ranges>

namespace loadline::ui {
namespace {

constexpr int markPadding = 4;
constexpr double hoverDistance = 4;
constexpr std::ptrdiff_t maxEvents = 10'000;

std::vector<Trace::Columns> stretchesAboveZero(const Trace& trace)
{
    std::vector<Trace::Columns> stretches;
    for (const Trace::Band& step : stepsOf(trace)) {
        if (step.maximum <= 0) {
            continue;
        }
        if (stretches.empty() || stretches.back().to < step.columns.from) {
            stretches.push_back(step.columns);
        }
        stretches.back().to = std::max(step.columns.to, stretches.back().from + 1);
    }
    return stretches;
}

/// A cgroup's path is too long for a band, and the track's note has it.
QString bandName(const SeriesInfo& series)
{
    const std::string& part = series.subject.part;
    return part.empty() || isCgroupPath(part) ? catalogueText(series.metric->label) : partName(part);
}

QString eventText(const Event& event)
{
    QString text = displayText(event.text);
    if (event.kind != Event::Kind::OutOfMemory || text.startsWith("out of memory", Qt::CaseInsensitive)) {
        return text;
    }
    const QString name = QCoreApplication::translate("Marks", "Out of memory");
    return text.isEmpty() ? name : name + QStringLiteral(": ") + text;
}

QRect areaOf(const Marks::Mark& mark, const QRect& plot)
{
    return {qRound(mark.columns.from), plot.top(), qRound(mark.columns.to - mark.columns.from), plot.height()};
}

/// Leaves out a label that would cover one in `taken`, or of which too little would fit.
void paintLabel(QPainter& painter, const QRect& room, const QString& text, Qt::AlignmentFlag side, QRegion& taken)
{
    const QString shown = painter.fontMetrics().elidedText(text, Qt::ElideRight, room.width());
    const QRect box = painter.boundingRect(room, side, shown).adjusted(-2, 0, 2, 0);
    if ((shown != text && shown.size() < 6) || taken.intersects(box)) {
        return;
    }
    QColor backing = Theme::current().background;
    backing.setAlphaF(0.8F);
    painter.fillRect(box, backing);
    painter.drawText(room, side, shown);
    taken += box;
}

/// "Xid 74" for "Xid 74: NVLink error". A strip's one line is shared with its note.
QString withoutExplanations(const QString& events)
{
    QStringList texts = events.split(QStringLiteral("; "));
    for (QString& text : texts) {
        text = text.section(QStringLiteral(": "), 0, 0);
    }
    texts.removeDuplicates();
    return texts.join(QStringLiteral("; "));
}

QFont labelFont()
{
    return scaledFont(0.85);
}

} // namespace

Marks marksOf(const TrackPlan& plan, const std::vector<Event>& events, const Snapshot& snapshot, const TimeScale& scale)
{
    Marks marks;
    int lane = 0;
    for (const SeriesInfo* series : plan.bands) {
        const auto stretches = stretchesAboveZero(traceOf(snapshot, series->id, scale));
        for (const Trace::Columns& columns : stretches) {
            marks.bands.push_back({columns, bandName(*series), lane});
        }
        lane += stretches.empty() ? 0 : 1;
    }
    for (const Event& event : events) {
        const double column = std::min(std::round(scale.columnOf(event.time)), scale.width - 1.0);
        const QString text = eventText(event);
        if (marks.events.empty() || marks.events.back().columns.from != column) {
            marks.events.push_back({{column, column + 1}, text, 0, event.kind == Event::Kind::OutOfMemory});
        } else if (QString& texts = marks.events.back().text; texts.size() < 500 && !texts.contains(text)) {
            texts += QStringLiteral("; ") + text;
        }
    }
    return marks;
}

QString bandsAt(const TrackPlan& plan, const Snapshot& snapshot, Nanoseconds instant)
{
    QStringList causes;
    for (const SeriesInfo* series : plan.bands) {
        if (const auto point = snapshot.at(series->id, instant); point && point->reading.value() > 0) {
            causes << partName(series->subject.part);
        }
    }
    return causes.isEmpty() ? QString() : catalogueText(plan.bands.front()->metric->label) + ": " + causes.join(", ");
}

QStringList eventsNear(const Marks& marks, double column)
{
    QStringList texts;
    for (const Marks::Mark& event : marks.events) {
        if (std::abs(event.columns.from - column) <= hoverDistance) {
            texts << event.text;
        }
    }
    return texts;
}

Trace::Columns clearOfEvents(const Marks& marks, int width, int wanted)
{
    const QFontMetrics metrics(labelFont());
    const double end = width;
    std::vector<Trace::Columns> taken{{end, end}};
    for (const Marks::Mark& event : marks.events) {
        const double x = event.columns.from;
        const double label = metrics.horizontalAdvance(withoutExplanations(event.text)) + 2 * markPadding;
        const bool toTheLeft = qRound(x) > (width - 1) / 2;
        taken.push_back({x - markPadding - (toTheLeft ? label : 0), x + markPadding + (toTheLeft ? 0 : label)});
    }
    std::ranges::sort(taken, {}, &Trace::Columns::from);
    Trace::Columns best;
    double from = 0;
    for (const Trace::Columns& each : taken) {
        if (best.to - best.from < std::min<double>(each.from - from, wanted)) {
            best = {from, each.from};
        }
        from = std::max(from, each.to);
    }
    return best;
}

void paintBands(QPainter& painter, const QRect& area, const Marks& marks)
{
    QColor shade = Theme::current().warning;
    shade.setAlphaF(0.2F);
    for (const Marks::Mark& band : marks.bands) {
        painter.fillRect(areaOf(band, area), shade);
    }
}

void paintLabelsAndEvents(QPainter& painter, const QRect& area, const Marks& marks)
{
    const QColor color = Theme::current().warning;
    painter.setFont(labelFont());
    painter.setPen(color);
    const int lineHeight = painter.fontMetrics().height();
    const auto lineOf = [&](int lane) { return std::max(area.bottom() - 1 - (lane + 1) * lineHeight, area.top()); };
    QRegion taken;
    for (const Marks::Mark& event : std::views::reverse(marks.events)) {
        const int x = qRound(event.columns.from);
        painter.fillRect(x - 1, area.top(), 2, area.height(), color);
        const bool toTheLeft = x > area.center().x();
        QRect room(area.left(), area.center().y() - lineHeight / 2, area.width(), lineHeight);
        toTheLeft ? room.setRight(x - markPadding - 2) : room.setLeft(x + markPadding + 1);
        const QString text =
            event.abbreviated || area.height() < 2 * lineHeight ? withoutExplanations(event.text) : event.text;
        paintLabel(painter, room, text, toTheLeft ? Qt::AlignRight : Qt::AlignLeft, taken);
    }
    if (area.height() < 2 * lineHeight) {
        return; // A strip's one line is for its note, which names the band at the cursor.
    }
    for (const Marks::Mark& band : marks.bands) {
        const QRect shaded = areaOf(band, area);
        const QRect room(shaded.left() + markPadding, lineOf(band.lane), shaded.width() - 2 * markPadding, lineHeight);
        if (room.width() > lineHeight) {
            paintLabel(painter, room, band.text, Qt::AlignRight, taken);
        }
    }
}

void TrackEvents::update(const Snapshot& snapshot)
{
    const TimeRange extent = snapshot.extent();
    if (readUntil_ > extent.to) {
        *this = {};
    }
    for (Event& event : snapshot.events({readUntil_.value_or(extent.from), extent.to})) {
        if ((event.kind == Event::Kind::Device || event.kind == Event::Kind::OutOfMemory) && event.time > readUntil_) {
            events_.push_back(std::move(event));
        }
    }
    readUntil_ = extent.to;
    events_.erase(events_.begin(), events_.end() - std::min(std::ssize(events_), maxEvents));
}

std::vector<Event> TrackEvents::within(TimeRange range, const TrackPlan& plan) const
{
    const bool ofDevice = plan.kind == TrackPlan::Kind::Device;
    if (!ofDevice && (plan.track == nullptr || plan.track->id != "memory")) {
        return {};
    }
    std::vector<Event> found;
    std::ranges::copy_if(events_, std::back_inserter(found), [&](const Event& event) {
        return event.time >= range.from && event.time <= range.to &&
               (event.kind == Event::Kind::Device ? ofDevice && event.device == plan.device : !ofDevice);
    });
    return found;
}

} // namespace loadline::ui

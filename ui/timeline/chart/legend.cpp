#include "ui/timeline/chart/legend.h"

#include "core/history/memory_snapshot.h"
#include "ui/models/tracks/quantities.h"
#include "ui/theme/names.h"
#include "ui/theme/reading_text.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"

#include <QCoreApplication>
#include <QPainter>

#include <numeric>

namespace loadline::ui {
namespace {

struct Legend {
    Q_DECLARE_TR_FUNCTIONS(Legend)
};

constexpr int swatchWidth = 12;
constexpr int legendSpacing = 6;

/// Empty on a track that is about one device, and for a series of none or all.
QString deviceName(const TrackPlan& plan, const Subject& subject)
{
    if (!plan.device.empty() || !subject.hasDevice()) {
        return {};
    }
    const DeviceInfo* device = plan.directory->device(subject.device);
    return device != nullptr ? Legend::tr("GPU %1").arg(deviceNumber(*plan.directory, *device))
                             : displayText(subject.device);
}

QString commaSeparated(QStringList words)
{
    words.removeAll(QString());
    return words.join(QStringLiteral(", "));
}

void nameThreadRow(LegendRow& row, const TrackPlan& plan, const SeriesInfo& series)
{
    const Subject& subject = series.subject;
    const ThreadInfo* thread = plan.directory->thread(subject.thread);
    const ProcessInfo* process = plan.directory->process(subject.process);
    row.label = thread != nullptr ? displayText(thread->name) : QString();
    row.suffix = commaSeparated({plan.metric == nullptr ? catalogueText(series.metric->label) : partName(subject.part),
                                 QString::number(subject.thread.id)});
    if (process != nullptr) {
        row.description +=
            u'\n' + Legend::tr("Process: %1 %2").arg(displayText(process->name), QString::number(process->id.id));
    }
}

void nameRow(LegendRow& row, const TrackPlan& plan, const Line& line)
{
    const Subject& subject = line.series->subject;
    const QString metricLabel = catalogueText(line.series->metric->label);
    if (subject.thread) {
        nameThreadRow(row, plan, *line.series);
        return;
    }
    if (line.series->metric->userDefined) {
        row.label = displayText(subject.part);
        row.suffix = QString::number(subject.process.id);
        return;
    }
    if (isCgroupPath(subject.part)) {
        row.label = metricLabel;
        row.suffix = displayText(subject.part).section(u'/', -1);
        row.description += u'\n' + Legend::tr("Cgroup: %1").arg(displayText(subject.part));
        return;
    }
    if (!subject.process) {
        const QString name = commaSeparated({deviceName(plan, subject), partName(subject.part)});
        row.label = name.isEmpty() ? metricLabel : name;
        const DeviceInfo* device = plan.directory->device(plan.device);
        if (line.style == Line::Style::Limit && plan.track->stacked && device != nullptr && device->sharedMemory) {
            row.label = Legend::tr("shared pool");
        }
        return;
    }
    const ProcessInfo* process = plan.directory->process(subject.process);
    const bool named = process != nullptr && !process->name.empty();
    row.label = named ? displayText(process->name) : namelessLabel();
    if (!named && !plan.device.empty()) {
        row.description += u'\n' + whyNameless();
    }
    if (plan.metric != nullptr) {
        row.suffix =
            commaSeparated({QString::number(subject.process.id), deviceName(plan, subject), partName(subject.part)});
        return;
    }
    if (const auto quantity = Quantity::of(*line.series->metric)) {
        row.suffix = quantity->ofTree ? metricLabel : metricLabel + QStringLiteral(", %1").arg(subject.process.id);
        return;
    }
    const bool ownLine = line.style != Line::Style::Envelope && line.style != Line::Style::Limit;
    row.suffix = !subject.part.empty() ? partName(subject.part)
                 : ownLine             ? QString::number(subject.process.id)
                                       : metricLabel;
}

bool hasExited(const TrackPlan& plan, const Line& line, Nanoseconds instant)
{
    const auto exit = plan.directory->exitTime(line.series->subject.process, line.series->subject.thread);
    return exit && *exit <= instant;
}

void paintSwatch(QPainter& painter, const QRect& cell, const LegendRow& row)
{
    const int middle = cell.center().y();
    const QRect box(cell.left(), middle - 3, swatchWidth, 9);
    const QColor lineColor = penFor(row.style, row.color).color();
    if (row.style == Line::Style::Limit) {
        painter.setPen(penFor(row.style, row.color));
        painter.drawLine(box.left(), middle + 1, box.right(), middle + 1);
    } else if (row.style == Line::Style::Dotted) {
        for (int x = 0; x < swatchWidth; x += 5) {
            painter.fillRect(box.left() + x, middle, 2, 3, lineColor);
        }
    } else if (row.style == Line::Style::Plain) {
        painter.fillRect(box.left(), middle, swatchWidth, 3, lineColor);
    } else {
        painter.fillRect(box,
                         blend(Theme::current().background, row.color, row.style == Line::Style::Layer ? 0.6 : 0.3));
        painter.fillRect(box.left(), box.top(), swatchWidth, 2, lineColor);
    }
}

/// The same room for every ordinary value, so that the label's elision does not flicker. Adding up characters leaves
/// out kerning, but takes a fraction of the time of shaping.
int roomFor(const QFontMetricsF& metrics, const QString& value)
{
    const auto widthOf = [&](QStringView text) {
        return std::accumulate(text.begin(), text.end(), 0.0,
                               [&](double sum, QChar each) { return sum + metrics.horizontalAdvance(each); });
    };
    return qRound(std::max(widthOf(value), widthOf(u"000 MiB")));
}

void paintRow(QPainter& painter, QRect cell, const LegendRow& row, const Theme& theme, const QRegion& wanted)
{
    const bool dimmed = row.absent || row.style == Line::Style::Limit;
    painter.setFont(dimmed || row.warning ? smallFont() : scaledFont(0.92, QFont::DemiBold));
    painter.setPen(row.warning ? theme.warning : dimmed ? theme.dimText : theme.text);
    painter.drawText(cell, Qt::AlignRight | Qt::AlignVCenter, row.value);
    cell.setRight(cell.right() - roomFor(QFontMetricsF(painter.font()), row.value) - legendSpacing);
    if (!wanted.intersects(cell)) {
        return;
    }

    paintSwatch(painter, cell, row);
    cell.setLeft(cell.left() + swatchWidth + legendSpacing);
    painter.setFont(smallFont());
    const QFontMetrics metrics = painter.fontMetrics();
    const int suffixWidth = row.suffix.isEmpty() ? 0 : metrics.horizontalAdvance(row.suffix) + legendSpacing;
    const QString label =
        metrics.elidedText(row.label, Qt::ElideRight, std::max(cell.width() - suffixWidth, cell.width() / 2));
    painter.setPen(dimmed ? theme.dimText : theme.text);
    painter.drawText(cell, Qt::AlignVCenter, label);
    cell.setLeft(cell.left() + metrics.horizontalAdvance(label) + legendSpacing);
    painter.setPen(theme.dimText);
    painter.drawText(cell, Qt::AlignVCenter, metrics.elidedText(row.suffix, Qt::ElideRight, cell.width() + 1));
}

} // namespace

LegendRow legendRow(const TrackPlan& plan, const Line& line, const QColor& color, const Snapshot& snapshot,
                    Nanoseconds instant)
{
    const SeriesInfo& series = *line.series;
    LegendRow row{.style = line.style, .color = color, .description = catalogueText(series.metric->meaning)};
    nameRow(row, plan, line);
    if (!series.method.empty()) {
        row.description += u'\n' + Legend::tr("Source: %1").arg(displayText(series.method));
    }
    if (const auto point = pointUnlessExited(snapshot, series, instant)) {
        row.value = readingText(point->reading, series.metric->unit);
        row.caveat = caveat(point->reading);
        row.warning = point->reading.gap() != nullptr || point->reading.qualifier() == Qualifier::Unreliable;
    } else {
        row.value = hasExited(plan, line, instant) ? Legend::tr("exited") : noReading();
        row.absent = true;
    }
    if (line.style == Line::Style::Limit && row.warning) { // The readings are as good without it.
        row.description += u'\n' + std::exchange(row.caveat, {});
        row.warning = false;
        row.absent = true;
    } else if (line.style == Line::Style::Limit && isEstimate(snapshot, series.id, instant)) {
        row.suffix = Legend::tr("estimate");
    }
    return row;
}

std::optional<Point> pointUnlessExited(const Snapshot& snapshot, const SeriesInfo& series, Nanoseconds instant)
{
    const auto exit = snapshot.directory()->exitTime(series.subject.process, series.subject.thread);
    const auto point = exit && *exit <= instant ? std::nullopt : snapshot.at(series.id, instant);
    return exit && point && point->time < instant ? std::nullopt : point;
}

bool isEstimate(const Snapshot& snapshot, SeriesId series, Nanoseconds instant)
{
    const auto point = snapshot.at(series, instant);
    return point && point->reading.qualifier() == Qualifier::Approximate &&
           snapshot.statistics(series, {point->time - point->span + Nanoseconds{1}, point->time}).qualifier ==
               Qualifier::Approximate;
}

bool hasUnattributed(const TrackPlan& plan)
{
    return plan.track->stacked && !plan.processLines.empty() && !plan.machineLines.empty() &&
           plan.machineLines.front().style == Line::Style::Area;
}

std::optional<LegendRow> unattributedRow(const TrackPlan& plan, const QColor& color, const Snapshot& snapshot,
                                         Nanoseconds instant)
{
    if (!hasUnattributed(plan)) {
        return std::nullopt;
    }
    LegendRow row{.style = Line::Style::Envelope,
                  .color = color,
                  .label = Legend::tr("unattributed"),
                  .value = noReading(),
                  .description =
                      Legend::tr("What the device uses beyond the sum of its processes: the driver's own, and "
                                 "that of processes whose figure is missing.")};
    const SeriesInfo& whole = *plan.machineLines.front().series;
    const auto used = snapshot.at(whole.id, instant);
    auto rest = used ? used->reading.value() : std::nullopt;
    if (!used || !rest) {
        row.absent = true;
        return row;
    }
    for (const Line& line : plan.processLines) {
        const auto point = pointUnlessExited(snapshot, *line.series, instant);
        *rest -= point ? point->reading.value().value_or(0) : 0;
    }
    const bool forgotten = lacksSeries(snapshot, *plan.processLines.front().series->metric, {instant, used->time});
    const Qualifier qualifier = forgotten ? Qualifier::Approximate : used->reading.qualifier();
    // Processes that share a buffer each count it, so their sum can exceed the whole.
    row.value = readingText({std::max(*rest, 0.0), qualifier}, whole.metric->unit);
    return row;
}

QStringList childValuesAt(const TrackPlan& plan, const Snapshot& snapshot, Nanoseconds instant)
{
    QStringList figures;
    for (const TrackPlan& child : plan.children) {
        if (child.machineLines.empty() || child.machineLines.front().style == Line::Style::Limit) {
            continue;
        }
        const LegendRow row = legendRow(plan, child.machineLines.front(), {}, snapshot, instant);
        if (!row.warning && !row.absent) {
            figures << (plan.kind == TrackPlan::Kind::Heading ? row.label + u' ' + row.value : row.value);
        }
    }
    return figures;
}

int legendRowHeight()
{
    return QFontMetrics(smallFont()).height() + 3;
}

void paintLegend(QPainter& painter, const QRect& area, const std::vector<LegendRow>& rows, const QRegion& wanted)
{
    const Theme theme = Theme::current();
    QRect cell(area.left(), area.top(), area.width(), legendRowHeight());
    for (const LegendRow& row : rows) {
        if (cell.center().y() > area.bottom()) {
            break; // The user has made the track too low for the rest.
        }
        if (wanted.intersects(cell)) {
            paintRow(painter, cell, row, theme, wanted);
        }
        cell.translate(0, cell.height());
    }
}

QRect changedPart(const QRect& area, const std::vector<LegendRow>& before, const std::vector<LegendRow>& after)
{
    const QFontMetricsF metrics(scaledFont(0.92, QFont::DemiBold));
    const auto frame = [](const LegendRow& row) {
        return std::tie(row.style, row.color, row.label, row.suffix, row.warning, row.absent);
    };
    // The last row may hang over the bottom.
    const QRect whole = area.adjusted(0, 0, 0, legendRowHeight() / 2);
    if (!std::ranges::equal(before, after, {}, frame, frame)) {
        return whole;
    }
    int width = 0;
    for (std::size_t index = 0; index < after.size(); ++index) {
        if (before[index].value != after[index].value) {
            const int room = roomFor(metrics, after[index].value);
            width = std::max(width,
                             room == roomFor(metrics, before[index].value) ? room + legendSpacing / 2 : area.width());
        }
    }
    return whole.adjusted(area.width() - width, 0, 0, 0);
}

QColor machineColor(const TrackPlan& plan, const Line& line, std::size_t position)
{
    const Theme theme = Theme::current();
    const QColor hue = theme.hue(plan.track->subsystem);
    if (line.style == Line::Style::Limit) {
        return theme.dimText;
    }
    std::vector shades{hue, blend(hue, theme.text, 0.5)};
    using enum Subsystem;
    for (const Subsystem other : {Gpu, Cpu, Dram, Memory, GpuMemory}) {
        if (other != plan.track->subsystem) {
            shades.push_back(theme.hue(other));
        }
    }
    return position < shades.size() ? shades[position] : theme.faint;
}

// Pens stay one pixel wide: Qt strokes a wider one as a polygon, which takes a hundred times as long.
QPen penFor(Line::Style style, const QColor& color)
{
    if (style == Line::Style::Limit || style == Line::Style::Dotted) {
        QPen pen(color, 1);
        pen.setCapStyle(style == Line::Style::Limit ? Qt::SquareCap : Qt::FlatCap);
        pen.setDashPattern(style == Line::Style::Limit ? QList<qreal>{4, 4} : QList<qreal>{2, 2});
        return pen;
    }
    return {style == Line::Style::Envelope ? blend(Theme::current().background, color, 0.5) : color, 1};
}

QBrush fillFor(Line::Style style, const QColor& color)
{
    if (style != Line::Style::Area && style != Line::Style::Envelope) {
        return Qt::NoBrush;
    }
    QColor tint = color;
    tint.setAlphaF(style == Line::Style::Area ? 0.17F : 0.12F);
    return tint;
}

} // namespace loadline::ui

#include "ui/timeline/summary/summary_tiles.h"

#include "core/model/units.h"
#include "ui/session/time_axis.h"
#include "ui/theme/reading_text.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/timeline/chart/legend.h"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

#include <algorithm>
#include <numeric>
#include <span>

namespace loadline::ui {
namespace {

constexpr int tileMargin = 12;
constexpr int tileAccentWidth = 3;
constexpr int textIndent = 14;
constexpr qsizetype maxQuotasNamed = 5;

QFont valueFont(bool wide)
{
    return scaledFont(wide ? 1.6 : 1.15, QFont::DemiBold);
}

QString valueText(double value, Unit unit)
{
    return QString::fromStdString(formatValue(value, unit));
}

QString coresText(double cores)
{
    return cores == 1 ? SummaryTiles::tr("1 core") : SummaryTiles::tr("%1 cores").arg(valueText(cores, Unit::One));
}

/// Of percentages of one core. With some missing, the sum of the rest is a lower bound.
std::optional<Reading> coresOf(std::span<const SeriesInfo* const> series, const Snapshot& snapshot, Nanoseconds instant)
{
    std::optional<double> sum;
    std::optional<Reading> gap;
    Qualifier qualifier = Qualifier::None;
    for (const SeriesInfo* info : series) {
        const auto point = pointUnlessExited(snapshot, *info, instant);
        if (!point) {
            continue;
        }
        if (const auto percent = point->reading.value()) {
            sum = sum.value_or(0) + *percent / 100;
            qualifier = qualifier == Qualifier::None ? point->reading.qualifier() : qualifier;
        } else {
            gap = point->reading;
        }
    }
    return sum ? Reading(*sum, gap ? Qualifier::LowerBound : qualifier) : gap;
}

void paintFigure(QPainter& painter, const QRect& cell, const SummaryTiles::Tile& tile, bool wide)
{
    const Theme theme = Theme::current();
    const bool known = !tile.value.isEmpty();
    painter.setPen(Qt::NoPen);
    painter.setBrush(known ? theme.hue(tile.subsystem) : theme.rule);
    painter.drawRoundedRect(QRect(cell.left(), cell.top(), tileAccentWidth, cell.height()), 1.5, 1.5);

    const QRect text = cell.adjusted(textIndent, 0, -2, 0);
    const QFontMetrics small(smallFont());
    painter.setFont(smallFont());
    painter.setPen(theme.dimText);
    painter.drawText(text, Qt::AlignTop, small.elidedText(tile.label, Qt::ElideRight, text.width()));

    const QFontMetrics large(valueFont(wide));
    QPoint pen(text.left(), text.bottom() - large.descent() + 1);
    if (known) {
        painter.setFont(valueFont(wide));
        painter.setPen(theme.text);
        painter.drawText(pen, tile.value);
        pen.rx() += large.horizontalAdvance(tile.value) + 5;
    }
    painter.setFont(smallFont());
    painter.setPen(theme.dimText);
    // Beside a value, a remnant such as "/ …" says nothing.
    const QString suffix = small.elidedText(tile.suffix, Qt::ElideRight, text.right() - pen.x());
    if (!known || suffix == tile.suffix) {
        painter.drawText(pen, suffix);
    }
}

/// A GPU's tile includes its parts. They stand in for it only where it has none.
void dropDoubleCounts(std::map<std::string, std::optional<Point>>& points, const Directory& directory)
{
    const auto hasValue = [&](const std::string& id) {
        const auto found = points.find(id);
        return found != points.end() && found->second && found->second->reading.value();
    };
    for (const auto& [id, device] : directory.devices()) {
        if (device.parent.empty()) {
            continue;
        }
        points.erase(hasValue(id) && !hasValue(device.parent) ? device.parent : id);
    }
}

} // namespace

/// One metric at one instant, added up over the devices that gave a value.
struct SummaryTiles::Total {
    double sum = 0;
    int values = 0;
    int series = 0;
    Qualifier qualifier = Qualifier::None;
    std::optional<GapReason> gap;
    std::vector<double> shared; ///< The values of the devices whose memory is the host's.

    Tile tile(Subsystem subsystem, QString label, const QString& number, const QString& suffix = {}) const
    {
        if (values == 0) {
            return {subsystem, label, {}, gap ? reasonText(*gap) : series == 0 ? tr("not available") : noReading()};
        }
        if (values < series) {
            label = tr("%1, %2 of %3 devices").arg(label).arg(values).arg(series);
        }
        return {subsystem, label, qualified(number, qualifier), suffix};
    }
};

SummaryTiles::SummaryTiles(const TimeAxis& axis, QWidget* parent) : QWidget(parent), axis_(axis)
{
    setAccessibleName(tr("Summary"));
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
    connect(&axis, &TimeAxis::changed, this, &SummaryTiles::readValues);
    connect(&axis, &TimeAxis::cursorMoved, this, &SummaryTiles::readValues);
}

QSize SummaryTiles::sizeHint() const
{
    return {0,
            QFontMetrics(smallFont()).height() + QFontMetrics(valueFont(true)).height() + tileMargin + tileMargin / 2};
}

void SummaryTiles::readValues()
{
    if (axis_.snapshot()->directory() != directory_) {
        directory_ = axis_.snapshot()->directory();
        findSeries();
    }
    tiles_ = {gpu(), memory(tr("VRAM"), "gpu.memory.used"), dram(), cpu()};
    if (totalOf("gpu.memory.system.used").series > 0) { // On an APU this is the pool that fills up.
        tiles_.insert(tiles_.begin() + 2, memory(tr("GPU system memory"), "gpu.memory.system.used"));
    }
    update();
}

void SummaryTiles::findSeries()
{
    static const Metric* const limit = &loadline::metric("watched.cpu.limit");
    static const Metric* const quota = &loadline::metric("cgroup.cpu.quota");
    static const Metric* const tree = &loadline::metric("tree.cpu");
    series_ = cpuLimits_ = cpuQuotas_ = treeCpus_ = {};
    for (const auto& [id, info] : directory_->series()) {
        if (info.metric == limit) {
            cpuLimits_.push_back(&info);
        } else if (info.metric == quota) {
            cpuQuotas_.push_back(&info);
        } else if (info.metric == tree) {
            treeCpus_.push_back(&info);
        }
        const Subject& subject = info.subject;
        if (subject.process || !subject.part.empty()) {
            continue;
        }
        const DeviceInfo* device = directory_->device(subject.device);
        if (device ? device->chosen : !subject.hasDevice()) {
            series_.push_back(&info);
        }
    }
}

SummaryTiles::Total SummaryTiles::totalOf(MetricId metricId) const
{
    std::map<std::string, std::optional<Point>> points; // By device.
    for (const SeriesInfo* info : series_) {
        if (info->metric->id == metricId) {
            points[info->subject.device] = axis_.snapshot()->at(info->id, axis_.instant());
        }
    }
    dropDoubleCounts(points, *directory_);

    Total total{.series = static_cast<int>(points.size())};
    for (const auto& [id, point] : points) {
        if (point && point->reading.gap()) {
            total.gap = point->reading.gap()->reason;
        } else if (point) {
            const double value = *point->reading.value();
            total.sum += value;
            ++total.values;
            total.qualifier = total.qualifier == Qualifier::None ? point->reading.qualifier() : total.qualifier;
            if (const DeviceInfo* device = directory_->device(id); device != nullptr && device->sharedMemory) {
                total.shared.push_back(value);
            }
        }
    }
    return total;
}

SummaryTiles::Tile SummaryTiles::gpu() const
{
    const Total busy = totalOf("gpu.utilization");
    return busy.tile(Subsystem::Gpu, tr("GPU"), valueText(busy.sum / std::max(busy.values, 1), Unit::Percent),
                     busy.values > 1 ? tr("mean of %1").arg(busy.values) : QString());
}

SummaryTiles::Tile SummaryTiles::memory(const QString& pool, MetricId usedId) const
{
    const Total used = totalOf(usedId);
    Total size = totalOf(*loadline::metric(usedId).limit);
    if (!size.shared.empty()) { // They all draw on one pool.
        size.sum += std::ranges::max(size.shared) - std::accumulate(size.shared.begin(), size.shared.end(), 0.0);
    }
    const QString label = used.shared.empty()                      ? pool
                          : std::ssize(used.shared) == used.values ? tr("GPU memory, shared")
                                                                   : tr("%1, partly shared").arg(pool);
    // A size that counts other devices than the use does would mislead.
    const QString limit =
        size.values == used.values ? QStringLiteral("/ ") + valueText(size.sum, Unit::Bytes) : QString();
    return used.tile(Subsystem::GpuMemory, label, valueText(used.sum, Unit::Bytes), limit);
}

SummaryTiles::Tile SummaryTiles::dram() const
{
    const Total traffic = totalOf("dram.total");
    const Total peak = totalOf("dram.peak");
    QString number = valueText(traffic.sum, Unit::BytesPerSecond);
    if (traffic.values == 0 || peak.values == 0) {
        return traffic.tile(Subsystem::Dram, tr("DRAM"), number);
    }
    const bool estimate = std::ranges::any_of(series_, [this](const SeriesInfo* info) {
        return info->metric->id == "dram.peak" && isEstimate(*axis_.snapshot(), info->id, axis_.instant());
    });
    const QString limit = valueText(peak.sum, Unit::BytesPerSecond);
    if (number.section(u' ', 1) == limit.section(u' ', 1)) {
        number = number.section(u' ', 0, 0);
    }
    Tile tile = traffic.tile(Subsystem::Dram, tr("DRAM"), number,
                             (estimate ? tr("/ %1 est.") : QStringLiteral("/ %1")).arg(limit));
    tile.toolTip = estimate ? tr("Of a theoretical peak that is only an estimate. Preferences can set the true one.")
                            : tr("Of the peak that was set in Preferences or with --dram-peak.");
    return tile;
}

SummaryTiles::Tile SummaryTiles::cpu() const
{
    const Total busy = totalOf("cpu.utilization");
    const int cores = axis_.snapshot()->recording().logicalCpus;
    const auto limit = coresOf(cpuLimits_, *axis_.snapshot(), axis_.instant());
    const auto allowed = limit ? limit->value() : std::nullopt;
    // The watched processes' own tile is shown where they may use fewer cores than the machine has.
    const bool limited = allowed && (cores <= 0 || *allowed < cores);
    if (const auto use = limited ? coresOf(treeCpus_, *axis_.snapshot(), axis_.instant()) : std::nullopt) {
        Tile tile{.subsystem = Subsystem::Cpu, .label = tr("CPU, watched"), .toolTip = explainCpuLimit(*allowed)};
        if (const auto used = use->value()) {
            tile.value = qualified(QString::number(*used, 'f', *allowed < 1 ? 2 : 1), use->qualifier());
            tile.suffix = QStringLiteral("/ ") + coresText(*allowed);
        } else {
            tile.suffix = reasonText(use->gap()->reason);
        }
        return tile;
    }
    if (cores == 0) {
        return busy.tile(Subsystem::Cpu, tr("CPU"), valueText(busy.sum, Unit::Percent));
    }
    return busy.tile(Subsystem::Cpu, tr("CPU"), QString::number(busy.sum * cores / 100, 'f', 1),
                     QStringLiteral("/ ") + coresText(cores));
}

QString SummaryTiles::explainCpuLimit(double allowed) const
{
    const Snapshot& snapshot = *axis_.snapshot();
    const int machine = snapshot.recording().logicalCpus;
    QStringList lines{
        machine > 0 ? tr("The watched processes may use %1 of the machine's %2.").arg(coresText(allowed)).arg(machine)
                    : tr("The watched processes may use %1.").arg(coresText(allowed))};
    double granted = 0;
    for (const SeriesInfo* info : cpuQuotas_) {
        const auto quota = coresOf({&info, 1}, snapshot, axis_.instant());
        const auto cores = quota ? quota->value() : std::nullopt;
        granted += cores.value_or(0);
        if (cores && lines.size() <= maxQuotasNamed) {
            lines << tr("The cgroup %1 has a quota of %2.").arg(displayText(info->subject.part), coresText(*cores));
        }
    }
    if (!qFuzzyCompare(granted, allowed)) {
        lines << (granted == 0 ? tr("Their CPU affinity allows no more (taskset, a cpuset or a batch "
                                    "system sets it).")
                               : tr("Their CPU affinity counts as well."));
    }
    return lines.join(u'\n');
}

int SummaryTiles::cellWidth() const
{
    const int cells = std::max(static_cast<int>(tiles_.size()), 1);
    return std::clamp((width() - tileMargin) / cells, 1, 32 * fontMetrics().horizontalAdvance(u'0'));
}

bool SummaryTiles::event(QEvent* event)
{
    if (event->type() != QEvent::ToolTip) {
        return QWidget::event(event);
    }
    const auto* help = static_cast<QHelpEvent*>(event);
    const auto index = static_cast<std::size_t>(std::max(help->x() - tileMargin, 0) / cellWidth());
    QToolTip::showText(help->globalPos(), plainToolTip(index < tiles_.size() ? tiles_[index].toolTip : QString()),
                       this);
    return true;
}

void SummaryTiles::paintEvent(QPaintEvent* /*event*/)
{
    if (tiles_.empty()) {
        return;
    }
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    const int digit = fontMetrics().horizontalAdvance(u'0');
    QRect cell(tileMargin, tileMargin, cellWidth(), height() - tileMargin - tileMargin / 2);
    for (const Tile& tile : tiles_) {
        paintFigure(painter, cell, tile, cell.width() >= 23 * digit);
        cell.translate(cell.width(), 0);
    }
}

} // namespace loadline::ui

#include "ui/timeline/track_chart.h"

#include "core/model/units.h"
#include "ui/theme/process_colors.h"
#include "ui/theme/reading_text.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/timeline/line_choice.h"
#include "ui/timeline/quantities.h"
#include "ui/timeline/track_header.h"
#include "ui/timeline/track_plot.h"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

#include <algorithm>

namespace loadline::ui {
namespace {

constexpr int headMargin = 5;
constexpr int footMargin = 9;
constexpr int labelGap = 6;
constexpr std::size_t leastRows = 3;
constexpr std::size_t usualRows = 5; ///< Process lines get what the others leave of these, and two at least.
constexpr int mostRows = 13;
/// A cgroup's limit further above the lines than this would flatten them, and is only in the legend.
constexpr double farthestLimit = 4;

const Metric& firstMetric(const TrackPlan& plan)
{
    return *(plan.machineLines.empty() ? plan.processLines : plan.machineLines).front().series->metric;
}

Trace heldTrace(const Line& line, const TimeAxis& axis)
{
    return heldTraceOf(*axis.snapshot(), line.series->id, axis.scale(), axis.newest());
}

/// Of all the processes of a stack that the legend does not name.
std::vector<Trace> tracesOfTheRest(const TrackPlan& plan, const std::vector<SeriesId>& named, const TimeAxis& axis)
{
    std::vector<Trace> traces;
    for (const Line& line : plan.processLines) {
        if (std::ranges::count(named, line.series->id) == 0) {
            traces.push_back(heldTrace(line, axis));
        }
    }
    return traces;
}

/// The metric's range if it has one; else the limit while nothing exceeds it; else a round value.
double neededTop(const Metric& metric, double peak, double limit)
{
    if (metric.maximum) {
        return *metric.maximum;
    }
    return limit > 0 && peak <= limit ? limit : roundCeiling(peak, metric.unit);
}

/// What a closed track says of its first line: with several quantities, each of them for that process or tree.
QStringList briefOf(const TrackPlan& plan, const SeriesInfo& first, const LegendRow& row, const TimeAxis& axis)
{
    const auto shown = Quantity::of(*first.metric);
    if (!shown || row.absent) {
        return {row.name(), row.value};
    }
    QStringList parts{row.label};
    for (const Line& line : plan.processLines) {
        const auto each = line.series->subject == first.subject ? Quantity::of(*line.series->metric) : std::nullopt;
        if (each && each->ofTree == shown->ofTree) {
            parts << catalogueText(each->label) + u' ' +
                         legendRow(plan, line, {}, *axis.snapshot(), axis.instant()).value;
        }
    }
    return parts;
}

int scaleLabelWidth()
{
    return QFontMetrics(scaledFont(0.85)).horizontalAdvance(QStringLiteral("000 MB/s")) + 2 * labelGap;
}

} // namespace

TrackChart::TrackChart(TimeAxis& axis, ProcessColors& colors, QWidget* parent)
    : QWidget(parent), axis_(axis), colors_(colors), header_(new TrackHeader(axis, this)), plot_(new TrackPlot(this))
{
    header_->raise();
    axis.followPointerOver(this);
    connect(header_, &TrackHeader::toggled, this, [this] {
        if (plan_) {
            fitHeight();
            invalidate();
        }
    });
    connect(&axis, &TimeAxis::cursorMoved, this, [this] {
        if (!stale_ && plan_) {
            readValues();
        }
    });
}

void TrackChart::present(std::shared_ptr<const TrackPlan> plan, DeviceNews news)
{
    news_ = std::move(news);
    if (plan != plan_) {
        plan_ = std::move(plan);
        header_->setTitle(plan_->title, plan_->subtitle);
        setAccessibleName(plan_->title);
        fitHeight();
    }
    invalidate();
}

void TrackChart::paint(PlotPainter& painter)
{
    if (stale_) {
        refresh();
    }
    if (!plot_->isHidden()) {
        plot_->paint(painter);
    }
    painter.render(*this);
    painter.render(*header_);
}

bool TrackChart::isStrip() const
{
    return plan_ && plan_->kind == TrackPlan::Kind::Lead && !header_->isChecked();
}

bool TrackChart::isOpenChart() const
{
    return plan_ && plan_->kind != TrackPlan::Kind::Heading && header_->isChecked();
}

void TrackChart::fitHeight()
{
    plot_->setVisible(isOpenChart() || isStrip());
    const int top = header_->sizeHint().height();
    if (!isOpenChart()) {
        setFixedHeight(top + 2);
        return;
    }
    const std::size_t fixedRows = plan_->machineLines.size() + (hasUnattributed(*plan_) ? 1 : 0);
    const std::size_t rows = std::min(fixedRows + plan_->processLines.size(), std::max(usualRows, fixedRows + 2)) +
                             std::min(plan_->cgroupLimits.size(), mostCgroupLimits);
    const int least = static_cast<int>(std::max(rows, leastRows));
    QSizePolicy policy = sizePolicy();
    policy.setVerticalStretch(least + 1);
    setSizePolicy(policy);
    setMaximumHeight(top + std::max(least, mostRows) * legendRowHeight() + footMargin);
    setMinimumHeight(top + least * legendRowHeight() + footMargin);
}

void TrackChart::invalidate()
{
    const int top = header_->sizeHint().height();
    header_->setGeometry(0, 0, width(), top);
    if (isStrip()) {
        header_->confineTitle(axis_.left() - labelGap);
        plot_->setGeometry(axis_.left(), 0, axis_.scale().width, height());
    } else {
        header_->confineTitle(isOpenChart() ? std::optional(axis_.left() - scaleLabelWidth()) : std::nullopt);
        plot_->setGeometry(axis_.left(), headMargin, axis_.scale().width,
                           std::max(height() - headMargin - footMargin, 1));
    }
    stale_ = plan_ != nullptr;
    if (stale_ && !visibleRegion().isEmpty()) {
        refresh();
    }
}

void TrackChart::refresh()
{
    stale_ = false;
    const std::vector<Line> others = chooseNamedLines();
    if (!plot_->isHidden()) {
        drawPlot(others);
    }
    readValues();
}

/// Returns the lines to draw in grey.
std::vector<Line> TrackChart::chooseNamedLines()
{
    named_.clear();
    if (plan_->kind == TrackPlan::Kind::Heading) {
        return {};
    }
    for (const Line& line : plan_->machineLines) {
        const bool marked = isStrip() && !news_.lag.isEmpty();
        named_.push_back({line, marked ? Theme::current().warning : machineColor(*plan_, line, named_.size())});
    }
    const auto rows = static_cast<std::size_t>(std::max(legendArea().height() / legendRowHeight(), 0));
    unnamed_ = 0;
    if (!isOpenChart() && !named_.empty()) {
        return {};
    }
    const std::vector<Line> limits = chooseLimits(plan_->cgroupLimits, *axis_.snapshot(), axis_.scale().visible);
    const std::size_t fixedRows = named_.size() + limits.size() + (hasUnattributed(*plan_) ? 1 : 0);
    const std::size_t room = std::clamp<std::size_t>(rows - std::min(rows, fixedRows), 2, ProcessColors::count);
    LineChoice choice = chooseLines(plan_->processLines, *axis_.snapshot(), axis_.scale().visible, room, namedBefore_);
    namedBefore_.clear();
    for (const Line& line : choice.named) {
        const Quantity quantity = Quantity::of(*line.series->metric).value_or(Quantity());
        named_.push_back({line, quantity.shade(colors_.color(line.series->subject.process))});
        namedBefore_.push_back(line.series->id);
    }
    for (const Line& line : limits) {
        named_.push_back({line, machineColor(*plan_, line, 0)});
    }
    unnamed_ = choice.unnamed;
    return std::move(choice.others);
}

void TrackChart::drawPlot(const std::vector<Line>& others)
{
    std::vector<TrackPlot::Curve> curves;
    double peak = 0;
    std::vector<double> limits;
    const auto add = [&](Trace trace, Line::Style style, const QColor& color) {
        if (style == Line::Style::Limit) {
            limits.push_back(trace.peak);
            trace.gaps.clear(); // Hatching would say that the readings under it are missing.
        } else {
            peak = std::max(peak, trace.peak);
        }
        if (isStrip() && trace.vertices.empty()) {
            trace.gaps.clear(); // The note says why, and a row of hatching would drown the other strips.
        }
        curves.push_back({std::move(trace), penFor(style, color), fillFor(style, color), style == Line::Style::Area});
    };
    const auto traced = [&](const Line& line) { return traceOf(*axis_.snapshot(), line.series->id, axis_.scale()); };
    if (!plan_->track->stacked) {
        for (const Line& line : others) {
            add(traced(line), Line::Style::Plain, Theme::current().faint);
        }
    }
    TraceStack stack(axis_.scale().width);
    for (const auto& [line, color] : named_) {
        add(line.style == Line::Style::Layer   ? stack.add({heldTrace(line, axis_)})
            : line.style == Line::Style::Limit ? heldTrace(line, axis_)
                                               : traced(line),
            line.style, color);
    }
    if (plan_->track->stacked && unnamed_ > 0) {
        add(stack.add(tracesOfTheRest(*plan_, namedBefore_, axis_)), Line::Style::Layer, Theme::current().faint);
    }

    const TimeScale& time = axis_.scale();
    if (std::exchange(scaledSpan_, time.visible.length()) != time.visible.length() || !axis_.live()) {
        scale_ = {};
    }
    if (!plan_->cgroupLimits.empty()) {
        std::erase_if(limits, [peak](double each) { return each > farthestLimit * peak; });
    }
    const double limit = limits.empty() ? 0 : std::ranges::max(limits);
    scale_.fit(neededTop(firstMetric(*plan_), peak, limit), axis_.newest());

    std::vector<double> tickColumns;
    for (const Nanoseconds tick : axis_.ticks()) {
        tickColumns.push_back(std::round(time.columnOf(tick)));
    }
    marks_ = marksOf(*plan_, news_.events, *axis_.snapshot(), time);
    plot_->draw(curves, marks_, scale_.top(), tickColumns);
}

void TrackChart::readValues()
{
    legend_.clear();
    for (const ColoredLine& each : named_) {
        legend_.push_back(legendRow(*plan_, each.line, each.color, *axis_.snapshot(), axis_.instant()));
    }
    if (unnamed_ > 0) {
        legend_.push_back({.color = Theme::current().faint,
                           .label = tr("%n more", nullptr, static_cast<int>(unnamed_)),
                           .about = tr("Smaller processes. Those with the highest peaks are drawn in grey."),
                           .absent = true});
    }
    if (isOpenChart() && !named_.empty()) {
        if (auto rest = unattributedRow(*plan_, named_.front().color, *axis_.snapshot(), axis_.instant())) {
            legend_.push_back(std::move(*rest));
        }
    }
    QStringList figures = header_->isChecked() ? QStringList() : glanceAt(*plan_, *axis_.snapshot(), axis_.instant());
    if (isStrip() && !legend_.empty() && !legend_.front().warning) {
        figures.prepend(legend_.front().value);
    }
    if (plan_->kind == TrackPlan::Kind::Heading) {
        header_->setNote(figures.join(QStringLiteral(" · ")), false);
    } else {
        header_->setFigures(figures.join(QStringLiteral(" · ")));
        chooseNote();
    }
    update(0, 0, axis_.left(), height());
}

void TrackChart::chooseNote()
{
    const auto cursor = axis_.cursorX();
    QStringList warnings = cursor ? eventsNear(marks_, *cursor - axis_.left()) : QStringList();
    warnings << news_.lag << bandsAt(*plan_, *axis_.snapshot(), axis_.instant());
    warnings.removeAll(QString());

    auto noted = std::ranges::find_if(legend_, &LegendRow::warning);
    if (noted == legend_.end()) {
        noted = std::ranges::find_if(legend_, [](const LegendRow& row) { return !row.caveat.isEmpty(); });
    }
    const QString dot = QStringLiteral(" · ");
    if (noted != legend_.end() && (noted->warning || header_->isChecked())) {
        // A strip for each of many devices that simply lack the figure would be a wall of amber.
        const bool expected = isStrip() && noted->value == reasonText(GapReason::Unsupported);
        const bool warning = (noted->warning && !expected) || !warnings.isEmpty();
        header_->setNote((warnings << noted->name() << noted->caveat).join(dot), warning);
    } else if (warnings.isEmpty() && plot_->isHidden() && !named_.empty()) {
        header_->setNote(briefOf(*plan_, *named_.front().line.series, legend_.front(), axis_).join(dot), false);
    } else {
        header_->setNote(warnings.join(dot), !warnings.isEmpty());
    }
}

bool TrackChart::event(QEvent* event)
{
    switch (event->type()) {
    case QEvent::Resize:
    case QEvent::PaletteChange:
    case QEvent::ScreenChangeInternal:
        invalidate();
        break;
    case QEvent::ToolTip: {
        const auto* help = static_cast<QHelpEvent*>(event);
        QToolTip::showText(help->globalPos(), plainToolTip(toolTipAt(help->pos())), this);
        return true;
    }
    default:
        break;
    }
    return QWidget::event(event);
}

void TrackChart::paintEvent(QPaintEvent* event)
{
    if (stale_) {
        refresh();
    }
    if (isOpenChart() && event->rect().left() < axis_.left()) {
        QPainter painter(this);
        paintLegend(painter, legendArea(), legend_);
        paintScale(painter);
    }
}

void TrackChart::paintScale(QPainter& painter) const
{
    painter.setFont(scaledFont(0.85));
    painter.setPen(Theme::current().dimText);
    const int lineHeight = painter.fontMetrics().height();
    for (const double share : {0.0, 0.5, 1.0}) {
        const QString label = share == 0
                                  ? QStringLiteral("0")
                                  : QString::fromStdString(formatValue(scale_.top() * share, firstMetric(*plan_).unit));
        const int middle = plot_->y() + plot_->rowOf(share);
        painter.drawText(QRect(0, middle - lineHeight / 2, axis_.left() - labelGap, lineHeight), Qt::AlignRight, label);
    }
}

QRect TrackChart::legendArea() const
{
    // In a wide gutter the values stay within easy reach of their labels.
    const int widest = QFontMetrics(smallFont()).horizontalAdvance(u'0') * 36;
    const int room = axis_.left() - TrackHeader::indent - scaleLabelWidth() - labelGap;
    return {TrackHeader::indent, header_->height(), std::min(room, widest), height() - header_->height() - footMargin};
}

QString TrackChart::toolTipAt(QPoint position) const
{
    QStringList lines;
    if (legendArea().contains(position)) {
        const auto index = static_cast<std::size_t>((position.y() - legendArea().top()) / legendRowHeight());
        if (index < legend_.size()) {
            lines << legend_[index].name() << legend_[index].about << legend_[index].caveat;
        }
    } else if (plot_->geometry().contains(position)) {
        lines << eventsNear(marks_, position.x() - axis_.left());
        for (const LegendRow& row : legend_) {
            if (!row.caveat.isEmpty()) {
                lines << row.name() + QStringLiteral(" · ") + row.caveat;
            }
        }
    }
    return lines.join(u'\n').trimmed();
}

} // namespace loadline::ui

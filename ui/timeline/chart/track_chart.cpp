#include "ui/timeline/chart/track_chart.h"

#include "core/model/units.h"
#include "ui/models/tracks/quantities.h"
#include "ui/theme/reading_text.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/timeline/chart/baseline_overlay.h"
#include "ui/timeline/chart/track_plot.h"
#include "ui/timeline/tracks/track_header.h"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

#include <algorithm>

namespace loadline::ui {
namespace {

constexpr int plotTopMargin = 5;
constexpr int plotBottomMargin = 9;
constexpr int labelGap = 6;
constexpr int gripHeight = 6;
constexpr std::chrono::seconds shrinkDelay{5};
constexpr int maxRows = 13;
/// Lines of processes gain from height, so they take the room that a recording with few tracks leaves.
constexpr int maxRowsOfProcesses = 40;

/// A collapsed track's summary of its first line: with several quantities, each of them for that process or tree.
QStringList summaryOf(const TrackPlan& plan, const SeriesInfo& first, const LegendRow& row, const TimeAxis& axis)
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

/// The columns after the series' last value in view, if it has ended by the time that is shown. They are widened to
/// hold the first words of a note.
std::optional<std::pair<int, int>> roomAfterValues(SeriesId series, const TimeAxis& axis)
{
    const TimeScale& scale = axis.scale();
    const Trace trace = traceOf(*axis.snapshot(), series, scale);
    if (trace.vertices.empty() || scale.columnOf(axis.instant()) + 1 < trace.vertices.back().x()) {
        return std::nullopt;
    }
    const int minimum = QFontMetrics(smallFont()).horizontalAdvance(u'0') * 24;
    const int from = std::min(qRound(trace.vertices.back().x()), scale.width - minimum);
    return std::pair(axis.left() + from, axis.left() + scale.width);
}

int scaleLabelWidth()
{
    return QFontMetrics(scaledFont(0.85)).horizontalAdvance(QStringLiteral("000 MB/s")) + 2 * labelGap;
}

} // namespace

void TrackChart::ValueScale::fit(double needed, Nanoseconds now)
{
    if (needed >= top || now < lastNeeded || now - lastNeeded >= shrinkDelay) {
        top = needed;
        lastNeeded = now;
    }
}

TrackChart::TrackChart(TimeAxis& axis, ProcessColors& colors, const BaselineOverlay& baseline, QWidget* parent)
    : QWidget(parent),
      axis_(axis),
      baseline_(baseline),
      header_(new TrackHeader(axis, this)),
      plot_(new TrackPlot(this)),
      grip_(new QWidget(this)),
      lines_(axis, colors, baseline)
{
    grip_->setCursor(Qt::SizeVerCursor);
    header_->raise();
    axis.followPointerOver(this);
    const auto refit = [this] {
        if (plan_) {
            fitHeight();
            invalidate();
        }
    };
    connect(header_, &TrackHeader::toggled, this, refit);
    connect(&baseline, &BaselineOverlay::changed, this, refit);
    connect(&axis, &TimeAxis::cursorMoved, this, [this] {
        if (!stale_ && plan_) {
            stale_ = visibleRegion().isEmpty();
            if (!stale_) {
                readValues();
            }
        }
    });
}

void TrackChart::present(std::shared_ptr<const TrackPlan> plan, DeviceNotes notes)
{
    notes_ = std::move(notes);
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

void TrackChart::setOpenHeight(std::optional<int> height)
{
    if (std::exchange(openHeight_, height) != height && plan_) {
        fitHeight();
    }
}

int TrackChart::minOpenHeight() const
{
    return header_->sizeHint().height() + 2 * legendRowHeight() + plotBottomMargin;
}

bool TrackChart::isStrip() const
{
    return plan_ && plan_->kind == TrackPlan::Kind::Device && !header_->isChecked();
}

bool TrackChart::isOpenChart() const
{
    return plan_ && plan_->kind != TrackPlan::Kind::Heading && header_->isChecked();
}

void TrackChart::fitHeight()
{
    plot_->setVisible(isOpenChart() || isStrip());
    grip_->setVisible(isOpenChart());
    const int top = header_->sizeHint().height();
    if (!isOpenChart()) {
        setFixedHeight(top + 2);
        return;
    }
    if (openHeight_) {
        setFixedHeight(std::max(*openHeight_, minOpenHeight()));
        return;
    }
    const std::size_t rows = ChartLines::minLegendRows(*plan_);
    const auto minimum = static_cast<int>(rows + std::min(rows, baseline_.linesCovered(*plan_)));
    QSizePolicy policy = sizePolicy();
    policy.setVerticalStretch(minimum + 1);
    setSizePolicy(policy);
    const int maximum = plan_->processLines.empty() ? maxRows : maxRowsOfProcesses;
    setMaximumHeight(top + std::max(minimum, maximum) * legendRowHeight() + plotBottomMargin);
    setMinimumHeight(top + minimum * legendRowHeight() + plotBottomMargin);
}

void TrackChart::invalidate()
{
    const int top = header_->sizeHint().height();
    header_->setGeometry(0, 0, width(), top);
    grip_->setGeometry(0, height() - gripHeight, width(), gripHeight);
    if (isStrip()) {
        header_->setTitleRight(axis_.left() - labelGap);
        plot_->setGeometry(axis_.left(), 0, axis_.scale().width, height());
    } else {
        header_->setTitleRight(isOpenChart() ? std::optional(axis_.left() - scaleLabelWidth()) : std::nullopt);
        plot_->setGeometry(axis_.left(), plotTopMargin, axis_.scale().width,
                           std::max(height() - plotTopMargin - plotBottomMargin, 1));
    }
    stale_ = plan_ != nullptr;
    if (stale_ && !visibleRegion().isEmpty()) {
        refresh();
    }
}

void TrackChart::refresh()
{
    stale_ = false;
    const auto rows = static_cast<std::size_t>(std::max(legendArea().height() / legendRowHeight(), 0));
    lines_.choose(*plan_, isOpenChart() ? std::optional(rows) : std::nullopt,
                  isStrip() && !notes_.straggling.isEmpty());
    if (!plot_->isHidden()) {
        drawPlot();
    }
    readValues();
    update(0, 0, axis_.left(), height());
}

void TrackChart::drawPlot()
{
    const ChartLines::Drawing drawing = lines_.draw(*plan_);
    const TimeScale& time = axis_.scale();
    if (std::exchange(scaledSpan_, time.visible.length()) != time.visible.length() || !axis_.live()) {
        scale_ = {};
        negativeScale_ = {};
    }
    scale_.fit(drawing.top, axis_.newest());
    negativeScale_.fit(drawing.belowZero, axis_.newest());

    std::vector<double> tickColumns;
    for (const Nanoseconds tick : axis_.ticks()) {
        tickColumns.push_back(std::round(time.columnOf(tick)));
    }
    marks_ = marksOf(*plan_, notes_.events, *axis_.snapshot(), time);
    plot_->draw(drawing.curves, marks_, scaleBottom(), scale_.top, tickColumns);
}

void TrackChart::readValues()
{
    const std::vector<LegendRow> before = std::exchange(legend_, lines_.legend(*plan_, scale_.top));
    QStringList figures =
        header_->isChecked() ? QStringList() : childValuesAt(*plan_, *axis_.snapshot(), axis_.instant());
    if (isStrip() && !legend_.empty() && !legend_.front().warning) {
        figures.prepend(legend_.front().value);
    }
    if (plan_->kind == TrackPlan::Kind::Heading) {
        header_->setNote(figures.join(QStringLiteral(" · ")), false);
    } else {
        header_->setFigures(figures.join(QStringLiteral(" · ")));
        chooseNote();
        keepNoteOffEvents();
    }
    update(changedPart(legendArea(), before, legend_));
}

void TrackChart::chooseNote()
{
    const auto cursor = axis_.cursorX();
    QStringList warnings = cursor ? eventsNear(marks_, *cursor - axis_.left()) : QStringList();
    warnings << notes_.straggling << bandsAt(*plan_, *axis_.snapshot(), axis_.instant());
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
    } else if (warnings.isEmpty() && plot_->isHidden() && lines_.first() != nullptr) {
        header_->setNote(summaryOf(*plan_, *lines_.first(), legend_.front(), axis_).join(dot), false);
    } else {
        header_->setNote(warnings.join(dot), !warnings.isEmpty());
    }
}

/// A strip has one line for both.
void TrackChart::keepNoteOffEvents()
{
    if (!isStrip() || marks_.events.empty() || header_->note().isEmpty()) {
        // The reason for a gap must not hide what led up to it.
        const bool inGap = isStrip() && lines_.first() != nullptr && !legend_.empty() && legend_.front().warning;
        header_->setNoteBounds(inGap ? roomAfterValues(lines_.first()->id, axis_) : std::nullopt);
        return;
    }
    const int wanted = QFontMetrics(smallFont()).horizontalAdvance(header_->note()) + 4 * labelGap;
    const Trace::Columns clear = clearOfEvents(marks_, axis_.scale().width, wanted);
    header_->setNoteBounds(std::pair(axis_.left() + qRound(clear.from), axis_.left() + qRound(clear.to)));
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
        paintLegend(painter, legendArea(), legend_, event->region());
        if (event->region().intersects(QRect(axis_.left() - scaleLabelWidth(), 0, scaleLabelWidth(), height()))) {
            paintScale(painter);
        }
    }
}

void TrackChart::paintScale(QPainter& painter) const
{
    painter.setFont(scaledFont(0.85));
    painter.setPen(Theme::current().dimText);
    const int lineHeight = painter.fontMetrics().height();
    for (const double share : {0.0, 0.5, 1.0}) {
        const double value = scaleBottom() + (scaleTop() - scaleBottom()) * share;
        const QString label =
            value == 0 ? QStringLiteral("0") : QString::fromStdString(formatValue(value, firstMetric(*plan_).unit));
        const int middle = plot_->y() + plot_->rowOf(share);
        painter.drawText(QRect(0, middle - lineHeight / 2, axis_.left() - labelGap, lineHeight), Qt::AlignRight, label);
    }
}

QRect TrackChart::legendArea() const
{
    // In a wide gutter the values stay within easy reach of their labels.
    const int widest = QFontMetrics(smallFont()).horizontalAdvance(u'0') * 36;
    const int room = axis_.left() - TrackHeader::indent - scaleLabelWidth() - labelGap;
    return {TrackHeader::indent, header_->height(), std::min(room, widest),
            height() - header_->height() - plotBottomMargin};
}

QString TrackChart::toolTipAt(QPoint position) const
{
    QStringList lines;
    if (legendArea().contains(position)) {
        const auto index = static_cast<std::size_t>((position.y() - legendArea().top()) / legendRowHeight());
        if (index < legend_.size()) {
            lines << legend_[index].name() << legend_[index].description << legend_[index].caveat;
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

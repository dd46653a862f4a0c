#include "ui/timeline/chart/track_plot.h"

#include "ui/theme/theme.h"

#include <qcustomplot.h>

#include <cmath>
#include <functional>

namespace loadline::ui {
namespace {

constexpr int headroom = 6;      ///< Above the scale's top, for the upper half of its label.
constexpr int bottomPadding = 1; ///< QCustomPlot clips its last row, where a line at zero would lie.
constexpr int minorGapHeight = 6;
constexpr int minGridHeight = 48; ///< In a strip, level grid lines would read as data.

/// At a scale such as 1.5 a line of one pixel would be now one device pixel thick and now two.
QPen inWholePixels(QPen pen, double ratio)
{
    pen.setWidthF(std::round(pen.widthF() * ratio) / ratio);
    return pen;
}

void setGrid(QCPAxis& axis, const std::vector<double>& positions, const QColor& color)
{
    auto ticker = QSharedPointer<QCPAxisTickerText>::create();
    for (const double position : positions) {
        ticker->addTick(position, {});
    }
    axis.setTicker(ticker);
    const double ratio = axis.parentPlot()->bufferDevicePixelRatio();
    axis.grid()->setPen(QPen(color, std::max(std::floor(ratio), 1.0) / ratio));
}

void setCurve(QCPGraph& graph, const TrackPlot::Curve& curve)
{
    QVector<QCPGraphData> data;
    data.reserve(std::ssize(curve.trace.vertices));
    for (const QPointF& vertex : curve.trace.vertices) {
        data.append({vertex.x(), vertex.y()});
    }
    graph.data()->set(data, true);
    graph.setAdaptiveSampling(false); // The trace is reduced already, and this could swallow a break.
    graph.setPen(inWholePixels(curve.pen, graph.parentPlot()->bufferDevicePixelRatio()));
    graph.setBrush(curve.fill);
}

/// Paints on one of the plot's layers. Plain rectangles cost far less than QCustomPlot's items or channel fills.
class PaintedLayerable : public QCPLayerable {
public:
    PaintedLayerable(QCustomPlot* plot, const QString& layer, std::function<void(QPainter&)> paint)
        : QCPLayerable(plot, layer), paint_(std::move(paint))
    {
    }

protected:
    void applyDefaultAntialiasingHint(QCPPainter* painter) const override { painter->setAntialiasing(false); }
    void draw(QCPPainter* painter) override { paint_(*painter); }

private:
    std::function<void(QPainter&)> paint_;
};

} // namespace

PlotPainter::PlotPainter(QPaintDevice& device) : painter_(std::make_unique<QCPPainter>(&device))
{
    painter_->setMode(QCPPainter::pmVectorized); // In an enlarged image too, where lines then keep their weight.
}

PlotPainter::~PlotPainter() = default;

QPainter& PlotPainter::plain()
{
    return *painter_;
}

void PlotPainter::render(QWidget& widget)
{
    widget.render(painter_.get(), {}, {}, {});
}

TrackPlot::TrackPlot(QWidget* parent) : QWidget(parent), plot_(new QCustomPlot(this))
{
    new PaintedLayerable(plot_, "grid", [this](QPainter& painter) { paintUnderlay(painter); });
    new PaintedLayerable(plot_, "axes",
                         [this](QPainter& painter) { paintLabelsAndEvents(painter, scaleArea_, marks_); });
    setAttribute(Qt::WA_TransparentForMouseEvents);
    plot_->setFocusPolicy(Qt::NoFocus);
    // Or its first replot() would paint the window from within, and ignore the replot() that draw() then asks for.
    plot_->setPlottingHint(QCP::phImmediateRefresh, false);
    plot_->setNotAntialiasedElements(QCP::aeAll);                          // Steps lie on whole pixels.
    plot_->layer(QStringLiteral("overlay"))->setMode(QCPLayer::lmLogical); // Saves a buffer.
    plot_->axisRect()->setAutoMargins(QCP::msNone);
    plot_->axisRect()->setMargins({});
    plot_->axisRect()->setMinimumSize(1, 1);
    for (QCPAxis* axis : {plot_->xAxis, plot_->yAxis}) {
        axis->setBasePen(Qt::NoPen);
        axis->setTickPen(Qt::NoPen);
        axis->setSubTicks(false);
        axis->setTickLabels(false);
        axis->grid()->setZeroLinePen(Qt::NoPen);
    }
}

void TrackPlot::draw(const std::vector<Curve>& curves, const Marks& marks, double bottom, double top,
                     const std::vector<double>& tickColumns)
{
    const Theme theme = Theme::current();
    plot_->setGeometry(rect());
    plot_->setViewport(rect());
    plot_->setBufferDevicePixelRatio(devicePixelRatioF());
    plot_->setBackground(theme.background);
    plot_->xAxis->setRange(0, width());
    const double perRow = (top - bottom) / std::max(rowOf(0) - rowOf(1), 1);
    plot_->yAxis->setRange(bottom - bottomPadding * perRow, bottom + (height() - bottomPadding) * perRow);
    setGrid(*plot_->xAxis, tickColumns, theme.grid);
    setGrid(*plot_->yAxis,
            height() < minGridHeight ? std::vector<double>() : std::vector{bottom, (bottom + top) / 2, top},
            theme.grid);

    while (plot_->graphCount() > std::ssize(curves)) {
        plot_->removeGraph(plot_->graphCount() - 1);
    }
    marks_ = marks;
    scaleArea_ = QRect(QPoint(0, rowOf(1)), QPoint(width() - 1, rowOf(0)));
    gaps_.clear();
    bands_.clear();
    for (int index = 0; const Curve& curve : curves) {
        setCurve(*(index < plot_->graphCount() ? plot_->graph(index) : plot_->addGraph()), curve);
        addToUnderlay(curve, bottom, top);
        ++index;
    }
    plot_->replot(QCustomPlot::rpQueuedRefresh);
}

void TrackPlot::paint(PlotPainter& painter)
{
    painter.painter_->save();
    painter.painter_->translate(pos());
    plot_->toPainter(painter.painter_.get(), width(), height());
    painter.painter_->restore();
}

void TrackPlot::addToUnderlay(const Curve& curve, double bottom, double top)
{
    const auto area = [](Trace::Columns columns, int upper, int lower) {
        return QRect(qRound(columns.from), upper, std::max(qRound(columns.to - columns.from), 1), lower - upper + 1);
    };
    for (const Trace::Columns& gap : curve.trace.gaps) {
        gaps_.push_back(area(gap, curve.primary ? rowOf(1) : rowOf(0) - minorGapHeight, rowOf(0)));
    }
    const auto rowAt = [&](double value) { return rowOf((value - bottom) / (top - bottom)); };
    QColor tint = curve.pen.color();
    tint.setAlphaF(0.45F);
    for (const Trace::Band& band : curve.trace.bands) {
        bands_.emplace_back(area(band.columns, rowAt(band.maximum), rowAt(band.minimum)), tint);
    }
}

void TrackPlot::paintUnderlay(QPainter& painter) const
{
    paintBands(painter, scaleArea_, marks_);
    for (const QRect& area : gaps_) {
        paintGap(painter, area);
    }
    for (const auto& [area, color] : bands_) {
        painter.fillRect(area, color);
    }
}

int TrackPlot::rowOf(double share) const
{
    const int zero = height() - 1 - bottomPadding;
    return zero - qRound(share * (zero - headroom));
}

void paintGap(QPainter& painter, const QRect& area)
{
    const Theme theme = Theme::current();
    const auto amber = [&](double share) { return blend(theme.background, theme.warning, share); };
    if (area.width() < 4) {
        painter.fillRect(area, amber(0.65));
    } else {
        painter.fillRect(area, amber(0.08));
        painter.fillRect(area, QBrush(amber(0.4), Qt::BDiagPattern));
    }
}

} // namespace loadline::ui

#pragma once

#include "ui/timeline/legend.h"
#include "ui/timeline/marks.h"
#include "ui/timeline/value_scale.h"

#include <QWidget>

namespace loadline::ui {

class PlotPainter;
class ProcessColors;
class TimeAxis;
class TrackHeader;
class TrackPlot;

/// What a track tells besides its series.
struct DeviceNews {
    std::vector<Event> events; ///< Those in view.
    QString lag;               ///< Set for a straggler.
};

/// A track that has something to draw: its header, its legend and scale in the gutter, and its plot.
class TrackChart : public QWidget {
    Q_OBJECT

public:
    TrackChart(TimeAxis& axis, ProcessColors& colors, QWidget* parent);

    /// Shows `plan` as the axis stands now. The drawing waits until the chart is on the screen.
    void present(std::shared_ptr<const TrackPlan> plan, DeviceNews news);

    /// Paints the whole track, whether or not it is on the screen.
    void paint(PlotPainter& painter);

    TrackHeader& header() const { return *header_; }
    const std::vector<LegendRow>& legend() const { return legend_; }
    const Marks& marks() const { return marks_; }
    double scaleTop() const { return scale_.top(); }

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    struct ColoredLine {
        Line line;
        QColor color;
    };

    bool isStrip() const;
    bool isOpenChart() const;
    void fitHeight();
    void invalidate();
    void refresh();
    std::vector<Line> chooseNamedLines();
    void drawPlot(const std::vector<Line>& others);
    void readValues();
    void chooseNote();
    void paintScale(QPainter& painter) const;
    QRect legendArea() const;
    QString toolTipAt(QPoint position) const;

    const TimeAxis& axis_;
    ProcessColors& colors_;
    TrackHeader* header_;
    TrackPlot* plot_;

    std::shared_ptr<const TrackPlan> plan_;
    DeviceNews news_;
    bool stale_ = false; ///< While set, the members below are those of an older plan and must not be read.
    std::vector<ColoredLine> named_;
    Marks marks_;
    std::size_t unnamed_ = 0;
    std::vector<LegendRow> legend_;

    std::vector<SeriesId> namedBefore_;
    ValueScale scale_;
    Nanoseconds scaledSpan_{};
};

} // namespace loadline::ui

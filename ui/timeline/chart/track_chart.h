#pragma once

#include "ui/timeline/chart/chart_lines.h"
#include "ui/timeline/chart/marks.h"

#include <QWidget>

namespace loadline::ui {

class TrackHeader;

/// What a track shows besides its series.
struct DeviceNotes {
    std::vector<Event> events; ///< Those in view.
    QString straggling;        ///< Set for a straggler.
};

/// A track that has something to draw: its header, its legend and scale in the gutter, and its plot.
class TrackChart : public QWidget {
    Q_OBJECT

public:
    TrackChart(TimeAxis& axis, ProcessColors& colors, const BaselineOverlay& baseline, QWidget* parent);

    /// Shows `plan` as the axis stands now. The drawing waits until the chart is on the screen.
    void present(std::shared_ptr<const TrackPlan> plan, DeviceNotes notes);

    /// Paints the whole track, whether or not it is on the screen.
    void paint(PlotPainter& painter);

    /// The height while it is open. With none, it shares the room with the other tracks.
    void setOpenHeight(std::optional<int> height);
    int minOpenHeight() const;
    /// Whether it shows a whole plot, and so can be resized.
    bool isOpenChart() const;

    /// The lower edge, by which it is resized.
    QWidget& grip() const { return *grip_; }
    TrackHeader& header() const { return *header_; }
    const std::vector<LegendRow>& legend() const { return legend_; }
    const Marks& marks() const { return marks_; }
    double scaleTop() const { return scale_.top; }
    double scaleBottom() const { return -negativeScale_.top; }

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    /// The top of a scale that starts at zero. It grows at once and shrinks after a delay, so that the chart is steady.
    struct ValueScale {
        double top = 0;
        Nanoseconds lastNeeded{};

        void fit(double needed, Nanoseconds now);
    };

    bool isStrip() const;
    void fitHeight();
    void invalidate();
    void refresh();
    void drawPlot();
    void readValues();
    void chooseNote();
    void keepNoteOffEvents();
    void paintScale(QPainter& painter) const;
    QRect legendArea() const;
    QString toolTipAt(QPoint position) const;

    const TimeAxis& axis_;
    const BaselineOverlay& baseline_;
    TrackHeader* header_;
    TrackPlot* plot_;
    QWidget* grip_;
    std::optional<int> openHeight_;

    std::shared_ptr<const TrackPlan> plan_;
    DeviceNotes notes_;
    bool stale_ = false; ///< While set, the members below are those of an older plan and must not be read.
    ChartLines lines_;
    Marks marks_;
    std::vector<LegendRow> legend_;

    ValueScale scale_;
    ValueScale negativeScale_;
    Nanoseconds scaledSpan_{};
};

} // namespace loadline::ui

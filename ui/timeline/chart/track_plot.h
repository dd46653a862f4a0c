#pragma once

#include "ui/timeline/chart/marks.h"

#include <QBrush>
#include <QPen>
#include <QWidget>

class QCPPainter;
class QCustomPlot;

namespace loadline::ui {

/// A painter on which plots can draw themselves as vectors. It paints until it is destroyed.
class PlotPainter {
public:
    explicit PlotPainter(QPaintDevice& device);
    PlotPainter(const PlotPainter&) = delete;
    PlotPainter& operator=(const PlotPainter&) = delete;
    ~PlotPainter();

    QPainter& plain();
    /// Paints `widget`, without its children and its background, at the origin.
    void render(QWidget& widget);

private:
    friend class TrackPlot;
    std::unique_ptr<QCPPainter> painter_;
};

/// The plot of one track, without margins or labels. It hides QCustomPlot, whose header is slow to compile.
class TrackPlot : public QWidget {
public:
    struct Curve {
        Trace trace;
        QPen pen;
        QBrush fill;
        bool primary = false; ///< Its gaps are hatched from top to bottom; those of the rest only along the bottom.
    };

    explicit TrackPlot(QWidget* parent);

    /// Draws `curves`, the last on top, on a scale from `bottom` to `top`, with a grid line at each of `tickColumns`.
    void draw(const std::vector<Curve>& curves, const Marks& marks, double bottom, double top,
              const std::vector<double>& tickColumns);

    /// Paints what was last drawn, where the plot lies in its parent.
    void paint(PlotPainter& painter);

    /// The y coordinate of the value that is `share` (0 to 1) of the way up the scale.
    int rowOf(double share) const;

private:
    void addToUnderlay(const Curve& curve, double bottom, double top);
    void paintUnderlay(QPainter& painter) const;

    QCustomPlot* plot_;
    Marks marks_;
    QRect scaleArea_; ///< From the scale's top to its bottom.
    std::vector<QRect> gaps_;
    std::vector<std::pair<QRect, QColor>> bands_;
};

/// Marks a gap: hatched, or solid where it is too narrow for hatching to show.
void paintGap(QPainter& painter, const QRect& area);

} // namespace loadline::ui

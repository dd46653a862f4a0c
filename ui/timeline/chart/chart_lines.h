#pragma once

#include "ui/theme/process_colors.h"
#include "ui/timeline/chart/pool.h"
#include "ui/timeline/chart/track_plot.h"

namespace loadline::ui {

class BaselineOverlay;

/// The metric that gives a chart its unit and range. The plan must have lines.
const Metric& firstMetric(const TrackPlan& plan);

/// The lines that one chart shows of its plan, as curves and as legend rows.
class ChartLines {
public:
    struct Drawing {
        std::vector<TrackPlot::Curve> curves;
        double top = 0;       ///< Of the scale that they need.
        double belowZero = 0; ///< How far it must reach below zero.
    };

    ChartLines(const TimeAxis& axis, ProcessColors& colors, const BaselineOverlay& baseline)
        : axis_(axis), colors_(colors), baseline_(baseline)
    {
    }

    /// The legend rows that an open chart has at least, unless the user sets its height.
    static std::size_t minLegendRows(const TrackPlan& plan);

    /// Chooses for the span in view and a legend of `rows`; a closed track has none. `warning` turns the whole amber.
    void choose(const TrackPlan& plan, std::optional<std::size_t> rows, bool warning);

    // These take the plan that was last chosen from.
    Drawing draw(const TrackPlan& plan) const;
    /// `top` is that of the scale in use.
    std::vector<LegendRow> legend(const TrackPlan& plan, double top) const;
    /// That of the legend's first row, if there is one.
    const SeriesInfo* first() const { return named_.empty() ? nullptr : named_.front().line.series; }

private:
    struct ColoredLine {
        Line line;
        QColor color;
    };

    std::vector<ColoredLine> colored(const std::vector<Line>& lines);

    const TimeAxis& axis_;
    ProcessColors& colors_;
    const BaselineOverlay& baseline_;
    ProcessColors ownColors_; ///< For threads and parts, which have a colour on this chart alone.
    bool open_ = false;
    std::vector<ColoredLine> named_;
    std::vector<Pool> pools_;
    std::vector<SeriesId> namedBefore_;
};

} // namespace loadline::ui

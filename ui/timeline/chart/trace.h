#pragma once

#include "ui/session/time_axis.h"

#include <QPointF>

namespace loadline::ui {

/// A series as a plot draws it: each sample a level step over the span it covers. Where samples are merged, the step
/// is their mean, on a band from their minimum to their maximum. A task that lived within one column is a band from
/// zero to its peak.
struct Trace {
    struct Columns {
        double from = 0;
        double to = 0;
    };
    struct Band {
        Columns columns;
        double minimum = 0;
        double maximum = 0;
    };

    std::vector<QPointF> vertices; ///< Column and value, two for a summary at most. A NaN value breaks the line.
    std::vector<Band> bands;
    std::vector<Columns> gaps; ///< Where a value was due and there was none. Each is a column wide at least.
    double peak = 0;
};

/// With `coarseness` above 1, samples are merged over that many columns.
Trace traceOf(const Snapshot& snapshot, SeriesId series, const TimeScale& scale, int coarseness = 1);

/// The same, with the last value drawn on to `now` while the next is not yet overdue. Without that, a stack's slow
/// layers would seem to be missing at its newest end.
Trace heldTraceOf(const Snapshot& snapshot, SeriesId series, const TimeScale& scale, Nanoseconds now,
                  int coarseness = 1);

/// The steps of the line, each from zero to its value.
std::vector<Trace::Band> stepsOf(const Trace& trace);

/// Lays traces on top of each other. Where one has no value it adds nothing, and those above it move down.
class TraceStack {
public:
    explicit TraceStack(int width) : heights_(static_cast<std::size_t>(width)) {}

    /// `traces`, pooled, as the next layer: its line is the stack's new top, and its bands fill the layer.
    Trace add(const std::vector<Trace>& traces, Metric::Aggregation aggregation = Metric::Aggregation::Sum);

private:
    std::vector<double> heights_; ///< By column.
};

} // namespace loadline::ui

#pragma once

#include "ui/timeline/chart/legend.h"
#include "ui/timeline/chart/trace.h"

namespace loadline::ui {

/// Whether two series are of one process or thread, or else of one part of the machine.
bool sameOwner(const SeriesInfo& one, const SeriesInfo& other);
/// Whether the metric includes a process's descendants.
bool isOfTree(const Metric& metric);

/// Lines of one quantity that the legend does not name, shown as one line.
struct Pool {
    std::vector<const SeriesInfo*> series; ///< Never empty.
    std::size_t owners = 0;
    Metric::Aggregation aggregation = Metric::Aggregation::Sum;
    Line::Style style = Line::Style::Plain;
    QString quantity; ///< Set if there are several pools.
};

/// `lines` are in a plan's order. A tree is left out where processes have lines too, since it would count them twice.
std::vector<Pool> poolsOf(const std::vector<const Line*>& lines);

/// The pool as the next layer of `stack`. It has a gap wherever any of its series has.
Trace pooledTrace(const Pool& pool, TraceStack& stack, const TimeAxis& axis);
/// The value is a lower bound while some of the series are gaps, and a gap while all are. Above `top`, the row says so.
LegendRow pooledRow(const Pool& pool, const Snapshot& snapshot, Nanoseconds instant, double top);
QColor pooledColor(const Pool& pool);

} // namespace loadline::ui

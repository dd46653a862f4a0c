#pragma once

#include "core/history/snapshot.h"
#include "ui/models/tracks/track_plan.h"

#include <QPen>
#include <QRect>
#include <QStringList>

class QPainter;

namespace loadline::ui {

/// One row of a track's legend: a line and its value at one instant.
struct LegendRow {
    Line::Style style = Line::Style::Plain;
    QColor color;
    QString label;
    QString suffix; ///< Dimmed, after the label: a PID.
    QString value;
    QString caveat;       ///< Why there is no value, or how far to trust it.
    QString description;  ///< What the series means and where it comes from.
    bool warning = false; ///< A gap or an unreliable value.
    bool absent = false;  ///< Not recorded at the instant.

    QString name() const { return suffix.isEmpty() ? label : label + u' ' + suffix; }
};

LegendRow legendRow(const TrackPlan& plan, const Line& line, const QColor& color, const Snapshot& snapshot,
                    Nanoseconds instant);

/// Snapshot::at(), unless the series' process or thread has exited by `instant`. An exit is dated by the tick that
/// notices it. Held until then, a last sample would be added to that tick's samples of the tasks that took its place.
std::optional<Point> pointUnlessExited(const Snapshot& snapshot, const SeriesInfo& series, Nanoseconds instant);

/// Whether its source called the reading approximate. Snapshot::at() alone says so of any reading that is summarised.
bool isEstimate(const Snapshot& snapshot, SeriesId series, Nanoseconds instant);

/// What the device uses beyond the sum of a stacked track's processes. None if the track lacks either.
std::optional<LegendRow> unattributedRow(const TrackPlan& plan, const QColor& color, const Snapshot& snapshot,
                                         Nanoseconds instant);
bool hasUnattributed(const TrackPlan& plan);

/// The first value of each of the track's children, with their labels if it is a heading.
QStringList childValuesAt(const TrackPlan& plan, const Snapshot& snapshot, Nanoseconds instant);

int legendRowHeight();
/// Paints rows of legendRowHeight() from the top of `area`. Text outside `wanted` is not laid out.
void paintLegend(QPainter& painter, const QRect& area, const std::vector<LegendRow>& rows, const QRegion& wanted);
/// What must be painted again. As the cursor moves, that is rarely more than the values.
QRect changedPart(const QRect& area, const std::vector<LegendRow>& before, const std::vector<LegendRow>& after);

/// The subsystem's hue for the whole, and for the lines beside it shades that differ in lightness too.
QColor machineColor(const TrackPlan& plan, const Line& line, std::size_t position);

/// How a line of `style` is drawn, in the plot and in the legend alike.
QPen penFor(Line::Style style, const QColor& color);
QBrush fillFor(Line::Style style, const QColor& color);

} // namespace loadline::ui

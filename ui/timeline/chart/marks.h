#pragma once

#include "ui/models/tracks/track_plan.h"
#include "ui/timeline/chart/trace.h"

class QPainter;

namespace loadline::ui {

/// What a plot shows besides its lines.
struct Marks {
    struct Mark {
        Trace::Columns columns;
        QString text;
        int lane = 0;             ///< Bands of different causes can overlap, so each cause has a line for its name.
        bool abbreviated = false; ///< The explanation is too long for the plot, and shows only under the pointer.
    };

    std::vector<Mark> bands;
    std::vector<Mark> events; ///< In order of time, and one for a column at most.
};

Marks marksOf(const TrackPlan& plan, const std::vector<Event>& events, const Snapshot& snapshot,
              const TimeScale& scale);

/// "throttled: power cap, thermal", or nothing if no band covers `instant`.
QString bandsAt(const TrackPlan& plan, const Snapshot& snapshot, Nanoseconds instant);
/// The texts of the events within hover distance of `column`.
QStringList eventsNear(const Marks& marks, double column);

/// The first stretch of a strip that is `wanted` wide and free of events and their labels, or else the widest.
Trace::Columns clearOfEvents(const Marks& marks, int width, int wanted);

/// Under the lines of a plot that fills `area`, and over them.
void paintBands(QPainter& painter, const QRect& area, const Marks& marks);
void paintLabelsAndEvents(QPainter& painter, const QRect& area, const Marks& marks);

/// The events of a growing history that are marked on a track. It looks at each event once, since starts and exits can
/// be very many.
class TrackEvents {
public:
    void update(const Snapshot& snapshot);
    /// A device's events are on its first track, and out-of-memory kills on that of the processes' memory.
    std::vector<Event> within(TimeRange range, const TrackPlan& plan) const;

private:
    std::vector<Event> events_;
    std::optional<Nanoseconds> readUntil_;
};

} // namespace loadline::ui

#pragma once

#include "core/model/directory.h"

#include <QString>

#include <functional>
#include <set>

namespace loadline::ui {

/// One series on a track.
struct Line {
    enum class Style : std::uint8_t {
        Plain,
        Area,     ///< The whole that the other lines are parts of.
        Envelope, ///< The same for one process, which has a plain line in its colour too.
        Limit,
        Layer,  ///< Stacked on the processes before it.
        Dotted, ///< A second quantity of the same process or thread, such as its writes.
    };

    const SeriesInfo* series = nullptr;
    Style style = Style::Plain;
};

/// What one track shows, worked out from the catalogue and the directory alone.
struct TrackPlan {
    enum class Kind : std::uint8_t {
        Chart,
        Device,  ///< A device's first chart. Collapsed, it is a thin strip that stands for all the device's tracks.
        Heading, ///< A title with no plot, over the device's tracks that start collapsed.
    };

    std::shared_ptr<const Directory> directory; ///< Keeps the lines' series alive.
    const Track* track = nullptr;
    std::string device; ///< Set if the track is about one device.
    QString title;
    QString subtitle;
    std::vector<Line> machineLines;     ///< Of the device or the machine, in the catalogue's order.
    std::vector<Line> processLines;     ///< By process, oldest first. On a metric's track, also threads and parts.
    std::vector<SourceStatus> problems; ///< Its sources that do not work; those that the user can fix come first.
    std::vector<const SeriesInfo*> bands;
    std::vector<Line> cgroupLimits;  ///< Ceilings on the process lines. They make no chart on their own.
    std::vector<TrackPlan> children; ///< The tracks that collapse into it, in their default order.
    Kind kind = Kind::Chart;
    bool startsOpen = true;
    const Metric* metric = nullptr; ///< Set if the track is about this one metric.
    bool userSelected = false;      ///< The user picked the lines, so the legend makes room for them.

    /// Identifies the track in the stored layout.
    QString key() const;
    bool hasLines() const { return !machineLines.empty() || !processLines.empty(); }
};

QString keyOf(const Track& track);
QString keyOf(const Metric& metric);
/// Those of the catalogue, and then those that only `directory` has, from a newer Loadline.
std::vector<const Metric*> metricsFor(const Directory& directory);
QString pinnedThreadsKey();

/// All tracks, in their default order and with their default folding. One with no lines has problems that say why, or
/// is among the keys in `wanted`. The processes in `asWatched` are drawn as if they were watched.
std::vector<TrackPlan> planTracks(const std::shared_ptr<const Directory>& directory, const std::set<TaskId>& asWatched,
                                  const std::set<QString>& wanted, const std::set<TaskId>& pinnedThreads);

/// Searches depth first. Null if none matches.
const TrackPlan* findPlan(const std::vector<TrackPlan>& plans, const std::function<bool(const TrackPlan&)>& matches);

/// Whether the track's metrics are recorded for watched processes, and so are missing while there are none.
bool needsWatching(const TrackPlan& plan);

} // namespace loadline::ui

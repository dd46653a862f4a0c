#pragma once

#include "core/formats/series_index.h"
#include "core/model/frame_stream.h"
#include "core/model/summary.h"

namespace loadline {

/// All of one series' gaps that have the same reason.
struct GapTotal {
    Gap gap; ///< The first of them.
    Nanoseconds duration{};
};

struct SeriesStatistics {
    NamedSeries series;
    Summary summary;
    std::vector<GapTotal> gaps;
};

struct Statistics {
    Recording recording;
    TimeRange times;                      ///< From the start of the first tick to the end of the last.
    std::vector<SeriesStatistics> series; ///< The machine's, then the devices', then each process's and its threads'.
};

/// Reads `source` to its end. The part of a span that lies before `from` has no weight.
Statistics gatherStatistics(FrameSource& source, Nanoseconds from = {});

} // namespace loadline

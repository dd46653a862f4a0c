#pragma once

#include "core/history/snapshot.h"

#include <stop_token>

namespace loadline::ui {

/// The series that one row of the thread map adds up.
struct HeatSources {
    std::vector<SeriesId> running;
    std::vector<SeriesId> waiting;
    std::vector<SeriesId> disk;

    std::size_t size() const { return running.size() + waiting.size() + disk.size(); }
};

/// What a row did over time, in cells on a grid that is fixed in time.
struct Heat {
    /// In percent of one thread's time.
    struct Cell {
        float running = 0;
        float waiting = 0;
        float disk = 0;
        bool measured = false;
        bool gap = false;
    };

    Nanoseconds width{1};
    std::int64_t first = 0; ///< The first cell starts at `first * width`.
    std::vector<Cell> cells;

    // These tell which cells still hold for a later snapshot.
    Nanoseconds recordedTo{};
    bool coarse = false; ///< Made from summaries that the original samples may yet replace.
    SeriesId highestSeries = 0;
    std::uint64_t fingerprint = 0;

    /// Null outside the cells.
    const Cell* at(Nanoseconds time) const;
};

/// Cells one to two of `columns` wide for the recorded part of `view`. It takes from `earlier` those that still hold,
/// so a tick or a pan reads only the time that is new. After a stop, the result is incomplete.
Heat measureHeat(const Snapshot& snapshot, const HeatSources& sources, TimeRange view, int columns, const Heat& earlier,
                 const std::stop_token& stop = {});

} // namespace loadline::ui

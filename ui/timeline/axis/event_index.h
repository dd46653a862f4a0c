#pragma once

#include "core/history/snapshot.h"

#include <span>

namespace loadline::ui {

struct TimeScale;

/// A recording's markers and alerts, and the starts and exits of its watched processes, each in time order. A snapshot
/// copies every event that it is asked for, so this asks only for the new ones.
class EventIndex {
public:
    struct Entry {
        Nanoseconds time{};
        TaskId process;
        std::string text;
        bool alert = false;
    };
    using Entries = std::span<const Entry>;

    void update(const Snapshot& snapshot);
    /// Makes the next update() read all events, since the history may have got old ones back.
    void invalidate() { stale_ = true; }

    /// These hold until the next update().
    Entries markers() const { return markers_; } ///< With the alerts.
    Entries starts() const { return starts_; }
    Entries exits() const { return exits_; }

    std::optional<Nanoseconds> markerBefore(Nanoseconds time) const;
    std::optional<Nanoseconds> markerAfter(Nanoseconds time) const;
    /// From the last marker up to `time` to the next one; the recording's ends stand in for those that are missing.
    /// Alerts do not count. None in a recording without markers.
    std::optional<TimeRange> phaseAt(Nanoseconds time) const;

private:
    std::optional<TimeRange> read_;
    bool stale_ = false;
    std::vector<Entry> markers_;
    std::vector<Entry> starts_;
    std::vector<Entry> exits_;
};

EventIndex::Entries within(EventIndex::Entries entries, TimeRange range);

/// The columns that have entries, at least `spacing` apart. The work depends on the width, not on the entries.
std::vector<int> columnsWith(EventIndex::Entries entries, const TimeScale& scale, int spacing);

} // namespace loadline::ui

#pragma once

#include "core/history/snapshot.h"

#include <span>

namespace loadline::ui {

struct TimeScale;

/// A recording's markers, and the starts and exits of its watched processes, each in time order. A snapshot copies
/// every event that it is asked for, so this asks only for the new ones.
class EventIndex {
public:
    struct Entry {
        Nanoseconds time{};
        TaskId process;
        std::string text;
    };
    using Entries = std::span<const Entry>;

    void update(const Snapshot& snapshot);

    /// These hold until the next update().
    Entries markers() const { return markers_; }
    Entries starts() const { return starts_; }
    Entries exits() const { return exits_; }

    std::optional<Nanoseconds> markerBefore(Nanoseconds time) const;
    std::optional<Nanoseconds> markerAfter(Nanoseconds time) const;
    /// From the last marker up to `time` to the next one; the recording's ends stand in for those that are missing.
    /// None in a recording without markers.
    std::optional<TimeRange> phaseAt(Nanoseconds time) const;

private:
    std::optional<TimeRange> read_;
    std::vector<Entry> markers_;
    std::vector<Entry> starts_;
    std::vector<Entry> exits_;
};

EventIndex::Entries within(EventIndex::Entries entries, TimeRange range);

/// The columns that have entries, at least `spacing` apart. The work depends on the width, not on the entries.
std::vector<int> columnsWith(EventIndex::Entries entries, const TimeScale& scale, int spacing);

} // namespace loadline::ui

#pragma once

#include "core/formats/import/layout.h"

#include <unordered_map>

namespace loadline::importing {

/// Numbers a host's series by first appearance, and remembers only those of the tasks that are alive. Two passes over
/// the same records get the same ids. A series that comes back after it was dropped gets a new one.
class SeriesIds {
public:
    struct Dropped {
        SeriesId id = 0;
        Subject subject;
    };

    /// Comes before the idOf() of a record's entries. Returns the series that are forgotten from here on.
    std::vector<Dropped> begin(const Record& record);
    /// The events of a task count as a series, so that the limits cover tasks that have nothing else. Throws BadRow.
    SeriesId idOf(const Entry& entry);

private:
    using Key = std::pair<const Metric*, Subject>;
    struct Hash {
        std::size_t operator()(const Key& key) const;
    };
    struct Task {
        Nanoseconds lastRow{};
        std::optional<std::size_t> lastTick; ///< Of its last reading.
        bool exited = false;
    };
    struct Series {
        SeriesId id = 0;
        Task* task = nullptr;
        std::size_t textSize = 0;
        std::pair<const Key, Series>* next = nullptr; ///< The one that followed it last time.
    };

    Series& findOrAdd(const Entry& entry);
    bool hasEnded(const Task& task) const;
    std::vector<Dropped> dropEnded();

    std::unordered_map<Key, Series, Hash> series_;
    std::map<std::pair<TaskId, TaskId>, Task> tasks_; ///< By process and thread.
    Series* last_ = nullptr;
    SeriesId nextId_ = 0;
    std::size_t textSize_ = 0;
    std::size_t sizeAfterDrop_ = 0;
    Nanoseconds time_{};
    std::optional<Nanoseconds> tickTime_;
    std::size_t ticks_ = 0; ///< How many different times the readings have had.
};

} // namespace loadline::importing

#pragma once

#include "core/formats/import/layout.h"

#include <array>
#include <set>
#include <unordered_map>

namespace loadline::importing {

/// The usual time between things: the median of the first few steps.
class Pace {
public:
    void add(Nanoseconds step);
    std::optional<Nanoseconds> period() const;

private:
    std::array<Nanoseconds, 7> steps_{};
    std::size_t count_ = 0;
};

/// What frames need to know ahead, learnt in a pass over all records: the series, their periods and the processes.
class SeriesPlan {
public:
    /// What the plans of a file's hosts hold between them, which has limits.
    struct Usage {
        std::size_t series = 0;
        std::size_t text = 0;
    };

    /// `usage` must outlive the last add().
    SeriesPlan(Format format, Usage& usage) : format_(format), usage_(&usage) {}

    /// Throws BadRow for records that cannot be of one recording, or go past a limit.
    void add(const Record& record, Notes& notes);

    std::size_t size() const { return series_.size(); }
    bool empty() const { return series_.empty(); }
    /// Ids go by first appearance. Throws BadRow if add() never saw the series.
    SeriesId idOf(const Entry& entry) const;
    /// None for a series that never has two values in a row.
    std::optional<Nanoseconds> period(SeriesId id) const { return series_[id].pace.period(); }
    /// The usual time from one frame to the next.
    Nanoseconds tick() const;
    /// The subject's process, with its start even if the subject is a thread.
    TaskId processOf(const Subject& subject) const;
    /// True for a process with series that only watched ones have. In a file with neither those nor GPUs, for one with
    /// resident memory.
    bool isWatched(TaskId process) const;
    /// GPUs go by their own series, which a recorder writes in their order. `declared` is how many were met before.
    int indexOf(const std::string& device, std::size_t declared) const;

private:
    using Key = std::pair<const Metric*, Subject>;
    struct Hash {
        std::size_t operator()(const Key& key) const;
    };
    struct Series {
        Pace pace;
        Nanoseconds last = Nanoseconds::min();
        bool lastWasValue = false;
        std::size_t textSize = 0;
    };

    void addEntry(const Entry& entry, Nanoseconds time, Notes& notes);
    void learnFrom(const Metric& what, const Subject& subject);
    void addRepeat(const Entry& entry, SeriesId id, Notes& notes);

    Format format_;
    Usage* usage_;
    std::unordered_map<Key, SeriesId, Hash> ids_;
    std::vector<Series> series_;
    std::set<TaskId> processes_;
    std::set<Pid> watched_;
    std::set<Pid> resident_;
    std::unordered_map<std::string, int> devices_;
    Pace pace_;
    Nanoseconds last_{};
    std::optional<Nanoseconds> lastReading_;
    std::optional<Nanoseconds> previousReading_; ///< The tick before that one.
    std::size_t ticks_ = 0;
    std::size_t repeatedTick_ = 0;
    std::set<SeriesId> repeated_; ///< In that tick.
};

} // namespace loadline::importing

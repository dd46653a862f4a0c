#pragma once

#include "core/formats/import/series_ids.h"

#include <array>
#include <deque>
#include <set>
#include <unordered_map>

namespace loadline::importing {

/// The usual time between things: the median of the first few steps.
class Pace {
public:
    void add(Nanoseconds step);
    std::optional<Nanoseconds> period() const;
    bool settled() const { return count_ == steps_.size(); }

private:
    std::array<Nanoseconds, 7> steps_{};
    std::size_t count_ = 0;
};

/// What frames need to know ahead, learnt in a pass over all records: the series, their periods and the processes.
/// Of a series that has ended, it keeps only the period.
class SeriesPlan {
public:
    explicit SeriesPlan(Format format) : format_(format) {}

    /// Throws BadRow for records that cannot be of one recording, or go past a limit.
    void add(const Record& record, Notes& notes);

    /// The number of ids that SeriesIds gives these records.
    std::size_t size() const { return periods_.size(); }
    bool empty() const { return periods_.empty(); }
    /// None for a series that never has two values in a row.
    std::optional<Nanoseconds> period(SeriesId id) const;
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
    struct Series {
        Pace pace;
        Nanoseconds last = Nanoseconds::min();
        bool lastWasValue = false;
    };

    void addEntry(const Entry& entry, Nanoseconds time, Notes& notes);
    void learnFrom(const Metric& what, const Subject& subject);
    void addRepeat(const Entry& entry, SeriesId id, Notes& notes);

    Format format_;
    SeriesIds ids_;
    std::unordered_map<SeriesId, Series> live_;
    std::deque<Nanoseconds> periods_; ///< By id; 0 if there is none.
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

#pragma once

#include "core/history/snapshot.h"

#include <QString>

#include <array>

namespace loadline::ui {

/// A thread or a process, with what the thread map needs of it at hand.
struct IndexedTask {
    using Ptr = std::shared_ptr<const IndexedTask>;
    enum Series : std::uint8_t {
        Cpu,
        Wait,
        Time,
        Running,
        Sleeping,
        Disk,
        Stopped,
        User,
        System,
        LastCpu,
        Blocked,
        Preempted,
        Migrations,
        MinorFaults,
        MajorFaults,
        Unreadable,
        SeriesCount
    };

    TaskId id;
    std::string rawName;
    QString name;
    QString sortName;   ///< Puts "w2" before "w10".
    QString searchText; ///< The name and the id, case-folded.
    std::string pool;   ///< The name, with a star for its last number.
    std::array<std::optional<SeriesId>, SeriesCount> series;
    bool watched = true;
    bool exited = false;
    std::optional<TimeRange> past; ///< When it was recorded, once it has exited or is no longer watched.
    /// From the start of its first sample to the end of its last, which is the end of time until it is `past`.
    std::optional<TimeRange> sampled;
    std::optional<Reading> finalTime; ///< Its CPU time at the exit.
    std::vector<Ptr> threads;         ///< Of a process.

    bool endedBy(Nanoseconds time) const { return past && past->to <= time; }
    /// Also between its last sample and the tick that noticed its exit.
    bool goneAt(Nanoseconds time) const
    {
        return past && (time > sampled.value_or(*past).to || (exited && time >= past->to));
    }
    std::optional<Reading> reading(const Snapshot& snapshot, Series which, Nanoseconds time) const;
};

struct ThreadCounts {
    int alive = 0;
    int exited = 0;
};

/// The processes and threads of a history. They are updated in place, and only new series are looked at.
class ThreadIndex {
public:
    using Tasks = std::map<TaskId, std::shared_ptr<IndexedTask>>;

    /// False if the directory is the same as before.
    bool update(const Snapshot& snapshot);

    const Tasks& processes() const { return processes_; }
    const Tasks& threads() const { return threads_; }
    /// Alive are those with a sample that covers `time`. Those that have yet to start are in neither count.
    ThreadCounts countAt(Nanoseconds time) const;

private:
    void takeSeries();

    std::shared_ptr<const Directory> directory_;
    Tasks processes_;
    Tasks threads_;
    std::optional<SeriesId> highestSeries_;
    std::size_t seriesCount_ = 0;
};

} // namespace loadline::ui

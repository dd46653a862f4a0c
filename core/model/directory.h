#pragma once

#include "core/model/frame.h"

#include <functional>
#include <map>

namespace loadline {

/// The newest description of everything that a run of frames has declared.
class Directory {
public:
    /// Takes in the frame's declarations and exits, and forgets nothing.
    void update(const Frame& frame);
    /// True if update() would have anything to take in.
    static bool changedBy(const Frame& frame);
    /// update() for a stream of any length. It first forgets the tasks that exited 10 to 20 s before the previous
    /// frame, apart from those that exited after `keepAfter`. Returns the series that went with them, in rising order.
    std::vector<SeriesId> advance(const Frame& frame, Nanoseconds keepAfter = Nanoseconds::max());

    /// Leaves only what was alive after `time`, as when a part of a recording is to start by declaring that. Returns
    /// the same as advance().
    std::vector<SeriesId> forgetExited(Nanoseconds time = Nanoseconds::max());
    /// The same for the tasks that `isGone` picks, given a process and a thread or none.
    std::vector<SeriesId> forget(const std::function<bool(TaskId, TaskId)>& isGone);

    /// A frame that declares all that is here.
    Frame declarations() const;
    /// Removes the declarations and exits that update() has already taken in.
    void removeKnownFrom(Frame& frame) const;
    /// Of devices, processes, threads and series.
    std::size_t size() const { return devices_.size() + processes_.size() + threads_.size() + series_.size(); }
    std::size_t exitCount() const { return exits_.size(); }

    const std::vector<SourceStatus>& sources() const { return sources_; } ///< In order of first appearance.
    const std::map<std::string, DeviceInfo>& devices() const { return devices_; }
    const std::map<TaskId, ProcessInfo>& processes() const { return processes_; }
    const std::map<TaskId, ThreadInfo>& threads() const { return threads_; }
    const std::map<SeriesId, SeriesInfo>& series() const { return series_; }
    /// The series whose metrics hold times.
    const std::map<SeriesId, const Metric*>& timeSeries() const { return timeSeries_; }

    // Each is null if there is no such entry.
    const DeviceInfo* device(const std::string& id) const;
    const ProcessInfo* process(TaskId id) const;
    const ThreadInfo* thread(TaskId id) const;
    const SeriesInfo* series(SeriesId id) const;

    /// When the thread exited or, with no thread given, the process. A thread ends with its process at the latest.
    std::optional<Nanoseconds> exitTime(TaskId process, TaskId thread = {}) const;

private:
    std::vector<SourceStatus> sources_;
    std::map<std::string, DeviceInfo> devices_;
    std::map<TaskId, ProcessInfo> processes_;
    std::map<TaskId, ThreadInfo> threads_;
    std::map<SeriesId, SeriesInfo> series_;
    std::map<SeriesId, const Metric*> timeSeries_;
    std::map<std::pair<TaskId, TaskId>, Nanoseconds> exits_; ///< By process and thread.
    Nanoseconds advancedTo_{};
    Nanoseconds forgottenAt_{};
};

} // namespace loadline

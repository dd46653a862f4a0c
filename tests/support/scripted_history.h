#pragma once

#include "core/history/history.h"

#include <functional>
#include <utility>

namespace loadline::test {

/// A history that a test writes frame by frame.
class ScriptedHistory {
public:
    explicit ScriptedHistory(Nanoseconds interval = std::chrono::seconds(1), HistoryLimits limits = {})
        : interval_(interval), history_(Recording{.host = "node7", .logicalCpus = 16}, limits)
    {
    }

    /// The frame that the next tick() appends.
    Frame next;
    /// Is given each frame too.
    std::function<void(const FramePtr&)> onFrame = [](const FramePtr&) {};

    TaskId addProcess(Pid pid, std::string name, bool watched = true)
    {
        const TaskId id{pid, std::chrono::milliseconds(pid)};
        next.processes.push_back({.id = id, .name = std::move(name), .watched = watched});
        return id;
    }

    TaskId addThread(TaskId process, Pid tid, std::string name)
    {
        const TaskId id{tid, std::chrono::milliseconds(tid)};
        next.threads.push_back({id, process, std::move(name)});
        return id;
    }

    /// Sets a series' reading for the next tick and all after it.
    SeriesId hold(MetricId metricId, const Subject& subject, const Reading& reading)
    {
        const auto [entry, isNew] = ids_.try_emplace({&metric(metricId), subject}, static_cast<SeriesId>(ids_.size()));
        if (isNew) {
            next.series.push_back({entry->second, &metric(metricId), subject, "script"});
        }
        held_.insert_or_assign(entry->second, reading);
        return entry->second;
    }

    /// Stops recording a series.
    void release(SeriesId series) { held_.erase(series); }

    /// Ends a thread or, with none given, a process, just after the last tick.
    void exit(TaskId process, TaskId thread = {})
    {
        next.events.push_back({Event::Kind::Exit, now_ + std::chrono::microseconds(1), process, thread});
        for (const auto& [key, id] : ids_) {
            if (key.second.process == process && (!thread || key.second.thread == thread)) {
                held_.erase(id);
            }
        }
    }

    /// Dates the exit as the sampler does, by the tick that finds the task gone.
    void exitAtNextTick(TaskId process, TaskId thread = {})
    {
        exit(process, thread);
        next.events.back().time = now_ + interval_;
    }

    void tick(int count = 1)
    {
        for (int i = 0; i < count; ++i) {
            next.time = now_ += interval_;
            for (const auto& [id, reading] : held_) {
                next.samples.push_back({id, interval_, reading});
            }
            const auto frame = std::make_shared<const Frame>(std::exchange(next, {}));
            history_.append(frame);
            onFrame(frame);
        }
    }

    Nanoseconds now() const { return now_; }
    SnapshotPtr snapshot() const { return history_.snapshot(); }

private:
    Nanoseconds interval_;
    Nanoseconds now_{};
    History history_;
    std::map<std::pair<const Metric*, Subject>, SeriesId> ids_;
    std::map<SeriesId, Reading> held_;
};

} // namespace loadline::test

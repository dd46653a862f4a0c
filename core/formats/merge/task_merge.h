#pragma once

#include "core/formats/merge/machine_merge.h"

#include <map>
#include <set>

namespace loadline::merging {

/// One list of a host's processes and threads, from those of several inputs: each is declared, starts and exits once.
class TaskMerge {
public:
    /// Adds to `merged` what `frame` changes.
    void declare(InputId input, const Frame& frame, Frame& merged);
    /// True the first time that it is asked for a task.
    bool starts(const Event& start);
    /// An exit is held back until every input that watches the task has told of it, so that its last readings are kept.
    void noteExit(InputId input, const Event& exit);
    /// For an input that has a `tree.` series of the process.
    void noteRoot(InputId input, TaskId process);
    void end(InputId input);
    /// Adds the exits that nothing holds back any more, at the frame's time. Call it after the frame's samples.
    void addExits(Frame& merged);
    /// Forgets the tasks that exited before `time`.
    void forget(Nanoseconds time);

    /// Also true for a task that was never declared, or has been forgotten.
    bool isGone(const Subject& subject) const;
    /// False if another input has watched the process for longer, and still does.
    bool leads(InputId input, TaskId process) const;
    /// True if another input counts the process in the tree of one of its ancestors.
    bool isInLargerTree(InputId input, TaskId process) const;
    /// True if no process is watched by other inputs only.
    bool watchesAll(InputId input) const;

private:
    using Key = std::pair<TaskId, TaskId>; ///< A process, and a thread or none.

    struct Task {
        std::vector<InputId> watchers; ///< In the order they began.
        std::set<InputId> rootOf;
        bool started = false;
        std::optional<Nanoseconds> exit;
    };

    void declare(InputId input, const ProcessInfo& process, Frame& merged);
    const Task* find(TaskId process, TaskId thread = {}) const;

    std::map<Key, Task> tasks_;
    std::map<TaskId, ProcessInfo> processes_;
    std::map<Key, std::string> threadNames_;
    std::map<Key, Event> heldExits_;
    std::set<InputId> withTrees_;
};

} // namespace loadline::merging

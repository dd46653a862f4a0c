#pragma once

#include "core/model/directory.h"

namespace loadline {

/// A history's directory: it stays bounded while tasks come and go, and hands out copies that never change. An exited
/// task can still be in view, so it is forgotten when the history says so, and not by Directory::advance().
class Roster {
public:
    using Task = std::pair<TaskId, TaskId>; ///< A process, and a thread or none.

    void update(const Frame& frame);
    const Directory& current() const { return current_; }
    /// The same copy until something changes. It costs in proportion to the changes, not to the directory.
    std::shared_ptr<const Directory> share();

    /// The lives of the tasks that have an exit of their own, apart from the restored ones.
    const std::map<Task, TimeRange>& exited() const { return exited_; }
    /// A process takes its threads with it. The restored tasks go too.
    void forget(std::vector<Task> tasks);
    void forgetExitedBefore(Nanoseconds time);
    /// Declares forgotten tasks and their series again, until the next forget(). Each needs an Exit event.
    void restore(const Frame& tasks);

private:
    struct Copy;

    void apply(const Frame& frame);

    Directory current_;
    std::map<Task, Nanoseconds> firstSeen_;
    std::map<Task, TimeRange> exited_;
    std::vector<Task> restored_;
    std::vector<std::shared_ptr<Copy>> copies_;
    std::shared_ptr<const Directory> shared_;
};

} // namespace loadline

#include "core/formats/merge/task_merge.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace loadline::merging {
namespace {

bool has(const std::vector<InputId>& inputs, InputId input)
{
    return std::ranges::find(inputs, input) != inputs.end();
}

void add(std::vector<InputId>& inputs, InputId input)
{
    if (!has(inputs, input)) {
        inputs.push_back(input);
    }
}

} // namespace

void TaskMerge::declare(InputId input, const Frame& frame, Frame& merged)
{
    for (const ProcessInfo& process : frame.processes) {
        declare(input, process, merged);
    }
    for (const ThreadInfo& thread : frame.threads) {
        const Key key{thread.process, thread.id};
        add(tasks_[key].watchers, input);
        const auto [name, isNew] = threadNames_.try_emplace(key, thread.name);
        if (isNew) {
            merged.threads.push_back(thread);
        } else if (std::exchange(name->second, thread.name) != thread.name) {
            redeclare(merged.threads, thread);
        }
    }
}

void TaskMerge::declare(InputId input, const ProcessInfo& process, Frame& merged)
{
    Task& task = tasks_[{process.id, {}}];
    if (task.exit) {
        return;
    }
    if (process.watched) {
        add(task.watchers, input);
    } else {
        std::erase(task.watchers, input);
    }
    const auto [known, isNew] = processes_.try_emplace(process.id, process);
    if (isNew) {
        merged.processes.push_back(process);
        return;
    }
    // Another rank's recorder sees it only as a user of the GPU, and knows less about it.
    if (!process.watched && (!task.watchers.empty() || heldExits_.contains({process.id, {}}))) {
        return;
    }
    ProcessInfo info = process;
    info.parent = info.parent ? info.parent : known->second.parent;
    info.commandLine = info.commandLine.empty() ? known->second.commandLine : info.commandLine;
    info.watched = info.watched || known->second.watched;
    if (info != known->second) {
        known->second = info;
        redeclare(merged.processes, info);
    }
}

bool TaskMerge::starts(const Event& start)
{
    return !std::exchange(tasks_[{start.process, start.thread}].started, true);
}

void TaskMerge::noteExit(InputId input, const Event& exit)
{
    const auto task = tasks_.find({exit.process, exit.thread});
    if (task != tasks_.end() && !task->second.exit) {
        std::erase(task->second.watchers, input);
        heldExits_.try_emplace(task->first, exit);
    }
}

void TaskMerge::noteRoot(InputId input, TaskId process)
{
    if (const auto task = tasks_.find({process, {}}); task != tasks_.end()) {
        task->second.rootOf.insert(input);
        withTrees_.insert(input);
    }
}

void TaskMerge::end(InputId input)
{
    for (auto& [key, task] : tasks_) {
        std::erase(task.watchers, input);
    }
}

void TaskMerge::addExits(Frame& merged)
{
    // Backwards, so that a process's threads come before it.
    std::vector<Key> released;
    for (const auto& [key, exit] : std::views::reverse(heldExits_)) {
        const auto& [process, thread] = key;
        Task& task = tasks_[key];
        if (thread && isGone({.process = process})) {
            released.push_back(key);
        } else if (task.watchers.empty()) {
            task.exit = merged.time;
            merged.events.emplace_back(exit).time = merged.time;
            released.push_back(key);
        }
    }
    for (const Key& key : released) {
        heldExits_.erase(key);
    }
}

void TaskMerge::forget(Nanoseconds time)
{
    std::vector<Key> old;
    for (const auto& [key, task] : tasks_) {
        const Task* process = find(key.first);
        if (task.exit.value_or(time) < time || (process != nullptr && process->exit.value_or(time) < time)) {
            old.push_back(key);
        }
    }
    for (const Key& key : old) {
        tasks_.erase(key);
        threadNames_.erase(key);
        heldExits_.erase(key);
        if (!key.second) {
            processes_.erase(key.first);
        }
    }
}

const TaskMerge::Task* TaskMerge::find(TaskId process, TaskId thread) const
{
    const auto found = tasks_.find({process, thread});
    return found == tasks_.end() ? nullptr : &found->second;
}

bool TaskMerge::isGone(const Subject& subject) const
{
    const auto gone = [](const Task* task) { return task == nullptr || task->exit; };
    return (subject.process && gone(find(subject.process))) ||
           (subject.thread && gone(find(subject.process, subject.thread)));
}

bool TaskMerge::leads(InputId input, TaskId process) const
{
    const Task* task = find(process);
    return task == nullptr || task->watchers.empty() || task->watchers.front() == input;
}

bool TaskMerge::isInLargerTree(InputId input, TaskId process) const
{
    const Task* task = find(process);
    const auto info = processes_.find(process);
    const Task* parent = info == processes_.end() ? nullptr : find(info->second.parent);
    return task != nullptr && parent != nullptr && std::ranges::any_of(task->watchers, [&](InputId other) {
               return other != input && withTrees_.contains(other) && !task->rootOf.contains(other) &&
                      has(parent->watchers, other);
           });
}

bool TaskMerge::watchesAll(InputId input) const
{
    return std::ranges::all_of(processes_, [&](const auto& entry) {
        const Task* task = find(entry.first);
        return task == nullptr || task->exit || task->watchers.empty() || has(task->watchers, input);
    });
}

} // namespace loadline::merging

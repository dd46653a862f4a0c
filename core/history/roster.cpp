#include "core/history/roster.h"

#include <algorithm>
#include <atomic>
#include <set>

namespace loadline {

/// Copying a directory takes milliseconds, so a copy that nobody holds any more is brought up to date and used again.
struct Roster::Copy {
    Directory directory;
    std::vector<FramePtr> missed;
    std::atomic<bool> inUse = false;
};

namespace {

constexpr std::size_t maxMissedFrames = 256;

} // namespace

void Roster::update(const Frame& frame)
{
    if (!Directory::changedBy(frame)) {
        return;
    }
    for (const ProcessInfo& process : frame.processes) {
        firstSeen_.try_emplace({process.id, {}}, frame.time);
    }
    for (const ThreadInfo& thread : frame.threads) {
        firstSeen_.try_emplace({thread.process, thread.id}, frame.time);
    }
    for (const Event& event : frame.events) {
        const auto seen = firstSeen_.find({event.process, event.thread});
        if (event.kind == Event::Kind::Start && seen != firstSeen_.end()) {
            seen->second = std::min(seen->second, event.time); // A digest's declarations have the time of its end.
        } else if (event.kind == Event::Kind::Exit) {
            const Nanoseconds from = seen == firstSeen_.end() ? event.time : std::min(seen->second, event.time);
            exited_[{event.process, event.thread}] = {from, event.time};
        }
    }
    apply(frame);
}

void Roster::restore(const Frame& tasks)
{
    for (const Event& exit : tasks.events) {
        restored_.emplace_back(exit.process, exit.thread);
    }
    if (Directory::changedBy(tasks)) {
        apply(tasks);
    }
}

void Roster::apply(const Frame& frame)
{
    current_.update(frame);
    shared_.reset();
    std::erase_if(copies_, [](const auto& copy) { return copy->missed.size() >= maxMissedFrames; });
    const auto changes = std::make_shared<const Frame>(frame.changes());
    for (const auto& copy : copies_) {
        copy->missed.push_back(changes);
    }
}

std::shared_ptr<const Directory> Roster::share()
{
    if (shared_) {
        return shared_;
    }
    auto free = std::ranges::find_if(copies_, [](const auto& copy) { return !copy->inUse; });
    if (free == copies_.end()) {
        free = copies_.insert(free, std::make_shared<Copy>());
        (*free)->directory = current_;
    }
    const std::shared_ptr<Copy>& copy = *free;
    for (const FramePtr& frame : copy->missed) {
        copy->directory.update(*frame);
    }
    copy->missed.clear();
    copy->inUse = true;
    shared_ = {&copy->directory, [copy](const Directory* /*directory*/) { copy->inUse = false; }};
    return shared_;
}

void Roster::forgetExitedBefore(Nanoseconds time)
{
    std::vector<Task> tasks;
    for (const auto& [task, life] : exited_) {
        if (life.to < time) {
            tasks.push_back(task);
        }
    }
    forget(std::move(tasks));
}

void Roster::forget(std::vector<Task> tasks)
{
    tasks.insert(tasks.end(), restored_.begin(), restored_.end());
    restored_.clear();
    if (tasks.empty()) {
        return;
    }
    const std::set<Task> forgotten(tasks.begin(), tasks.end());
    const auto gone = [&](const Task& task) {
        return forgotten.contains(task) || forgotten.contains({task.first, {}});
    };
    std::erase_if(firstSeen_, [&](const auto& entry) { return gone(entry.first); });
    std::erase_if(exited_, [&](const auto& entry) { return gone(entry.first); });
    current_.forget([&](TaskId process, TaskId thread) { return gone({process, thread}); });
    copies_.clear();
    shared_.reset();
}

} // namespace loadline

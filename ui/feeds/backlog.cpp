#include "ui/feeds/backlog.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

namespace loadline::ui {

std::size_t Backlog::weightOf(const Frame& frame)
{
    constexpr std::size_t overhead = 8;
    return frame.samples.size() + overhead;
}

void Backlog::push(FramePtr frame)
{
    const std::scoped_lock lock(mutex_);
    weight_ += weightOf(*frame);
    frames_.push_back(std::move(frame));
    while (weight_ > capacity_ && frames_.size() > 1) {
        dropOldest();
    }
}

void Backlog::dropOldest()
{
    const Frame& frame = *frames_.front();
    if (frame.changeCount() > 0) {
        remains_.push_back(std::make_shared<const Frame>(frame.changes()));
    }
    droppedUntil_ = frame.time;
    weight_ -= weightOf(frame);
    frames_.pop_front();
}

std::optional<std::vector<FramePtr>> Backlog::takeAfter(Nanoseconds time)
{
    const std::scoped_lock lock(mutex_);
    return time < droppedUntil_ ? std::nullopt : std::optional(takeAllAfter(time));
}

std::vector<FramePtr> Backlog::takeRemainsAfter(Nanoseconds time)
{
    const std::scoped_lock lock(mutex_);
    return takeAllAfter(time);
}

std::vector<FramePtr> Backlog::takeAllAfter(Nanoseconds time)
{
    std::vector<FramePtr> taken = std::exchange(remains_, {});
    taken.insert(taken.end(), frames_.begin(), frames_.end());
    frames_.clear();
    weight_ = 0;
    std::erase_if(taken, [time](const FramePtr& frame) { return frame->time <= time; });
    return taken;
}

void Backlog::push(ProcessListChanges changes)
{
    const std::scoped_lock lock(mutex_);
    if (processList_ && !changes.complete) {
        std::unordered_set<TaskId> superseded(changes.removed.begin(), changes.removed.end());
        for (const ProcessRow& row : changes.changed) {
            superseded.insert(row.id);
        }
        std::ranges::copy_if(processList_->changed, std::back_inserter(changes.changed),
                             [&](const ProcessRow& row) { return !superseded.contains(row.id); });
        std::ranges::copy_if(processList_->removed, std::back_inserter(changes.removed),
                             [&](TaskId id) { return !superseded.contains(id); });
        changes.complete = processList_->complete;
    }
    processList_ = std::move(changes);
}

std::optional<ProcessListChanges> Backlog::takeProcessList()
{
    const std::scoped_lock lock(mutex_);
    return std::exchange(processList_, std::nullopt);
}

} // namespace loadline::ui

#include "core/remote/splicer.h"

#include <algorithm>
#include <set>
#include <utility>

namespace loadline::remote {
namespace {

using namespace std::chrono_literals;

Nanoseconds wholeMicroseconds(Nanoseconds time)
{
    return std::chrono::floor<std::chrono::microseconds>(time);
}

} // namespace

void Splicer::beginAgent(std::vector<Task> gone, Nanoseconds startSinceBoot)
{
    ++agents_;
    agentStart_ = startSinceBoot;
    gone_ = std::move(gone);
    missedByEarlierAgents_ = missedTicks_;
    for (auto& [id, last] : last_) {
        last.theirTime.reset();
    }
}

FramePtr Splicer::add(Frame frame, const Directory& theirs, Nanoseconds time)
{
    directory_.requireRoomFor(frame);
    const Nanoseconds theirTime = frame.time;
    const Nanoseconds offset = nextTime(time) - theirTime;
    frame.shift(offset, theirs);
    catchUp(frame);
    repeats_.removeFrom(frame, agents_, agentStart_ - offset);
    declareSeries(frame);
    std::erase_if(frame.events, [](const Event& event) { return event.kind == Event::Kind::Exit && !event.process; });
    directory_.removeKnownFrom(frame);
    placeEvents(frame);
    placeSamples(frame, theirs, theirTime);
    forget(directory_.advance(frame));
    time_ = frame.time;
    return std::make_shared<const Frame>(std::move(frame));
}

FramePtr Splicer::interrupt(const Gap& gap, Nanoseconds time)
{
    Frame frame{.time = nextTime(time)};
    const Reading reading = gap;
    for (auto& [id, last] : last_) {
        // As in FrameBuilder, a series is being fed until it has missed its period.
        if (!last.off && last.time + last.span / 10 * 19 >= time_ && !hasExited(directory_.series(id)->subject)) {
            last = {frame.time, frame.time - last.time};
            frame.samples.push_back({id, last.span, reading});
        }
    }
    placeEvents(frame);
    time_ = frame.time;
    return std::make_shared<const Frame>(std::move(frame));
}

void Splicer::mark(Event marker, Nanoseconds slack)
{
    marker.time = wholeMicroseconds(marker.time);
    markers_.push_back({std::move(marker), slack});
}

std::vector<Task> Splicer::alive() const
{
    std::vector<Task> tasks;
    for (const auto& [id, process] : directory_.processes()) {
        tasks.push_back({id, {}});
    }
    for (const auto& [id, thread] : directory_.threads()) {
        tasks.push_back({thread.process, id});
    }
    std::erase_if(tasks, [this](const Task& task) { return directory_.exitTime(task.process, task.thread); });
    return tasks;
}

/// A new agent's first frame says how things stand, and not what changed while the link was down.
void Splicer::catchUp(Frame& frame)
{
    if (!gone_) {
        return;
    }
    std::set<TaskId> accountedFor;
    for (const Task& task : *gone_) {
        // It is not known when. The gap has covered its series until now.
        frame.events.push_back({Event::Kind::Exit, time_, task.process, task.thread});
        accountedFor.insert(task.thread ? task.thread : task.process);
    }
    gone_.reset();
    for (const ProcessInfo& process : frame.processes) {
        accountedFor.insert(process.id);
    }
    for (const auto& [id, process] : directory_.processes()) {
        if (process.watched && !accountedFor.contains(id) && !directory_.exitTime(id)) {
            frame.processes.push_back({id, process.parent, process.name});
        }
    }
}

/// Each agent numbers its series from 0. Ours are known by what they measure.
void Splicer::declareSeries(Frame& frame)
{
    std::erase_if(frame.series, [this](const SeriesInfo& series) { return hasExited(series.subject); });
    for (SeriesInfo& series : frame.series) {
        const auto [entry, isNew] = ids_.try_emplace({series.metric, series.subject}, nextId_);
        nextId_ += isNew ? 1 : 0;
        series.id = entry->second;
    }
}

void Splicer::placeSamples(Frame& frame, const Directory& theirs, Nanoseconds theirTime)
{
    for (Sample& sample : std::exchange(frame.samples, {})) {
        const SeriesInfo* info = theirs.series(sample.series);
        const auto id = info != nullptr ? ids_.find({info->metric, info->subject}) : ids_.end();
        if (id == ids_.end() || hasExited(info->subject)) {
            continue;
        }
        Last& last = last_[id->second];
        if (last.time == frame.time) {
            continue;
        }
        // Spans that touched there touch here, whatever the correction of the clock did in between.
        const Nanoseconds sinceLast = frame.time - last.time;
        const bool unbroken = last.theirTime == theirTime - sample.span;
        last = {frame.time, unbroken ? sinceLast : std::min(sample.span, sinceLast), theirTime,
                sample.reading.gap() != nullptr && sample.reading.gap()->switchedOff};
        if (const auto count = sample.reading.value(); count && info->metric->id == "monitor.ticks.missed") {
            missedTicks_ = missedByEarlierAgents_ + *count; // The one total that counts from the agent's own start.
            sample.reading = missedTicks_;
        }
        frame.samples.push_back({id->second, last.span, std::move(sample.reading)});
    }
    std::ranges::sort(frame.samples, {}, &Sample::series);
}

void Splicer::placeEvents(Frame& frame)
{
    const auto isDue = [&](const Marker& marker) { return marker.event.time <= frame.time + marker.slack; };
    for (const Marker& marker : markers_) {
        if (isDue(marker)) {
            frame.events.push_back(marker.event);
        }
    }
    std::erase_if(markers_, isDue);
    for (Event& event : frame.events) {
        event.time = std::clamp(event.time, time_, frame.time);
    }
    std::ranges::stable_sort(frame.events, {}, &Event::time);
}

void Splicer::forget(const std::vector<SeriesId>& series)
{
    if (!series.empty()) {
        std::erase_if(ids_, [&](const auto& entry) { return std::ranges::binary_search(series, entry.second); });
        std::erase_if(last_, [&](const auto& entry) { return std::ranges::binary_search(series, entry.first); });
    }
}

bool Splicer::hasExited(const Subject& subject) const
{
    return subject.process && directory_.exitTime(subject.process, subject.thread);
}

Nanoseconds Splicer::nextTime(Nanoseconds wanted) const
{
    return std::max<Nanoseconds>(wholeMicroseconds(wanted), time_ + 1us);
}

} // namespace loadline::remote

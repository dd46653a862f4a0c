#include "ui/models/threads/thread_index.h"

#include "ui/theme/text.h"

#include <algorithm>

namespace loadline::ui {
namespace {

std::optional<IndexedTask::Series> slotOf(const SeriesInfo& info)
{
    struct Slot {
        const Metric* metric;
        IndexedTask::Series series;
        std::string_view part;
    };
    using enum IndexedTask::Series;
    static const auto known = std::to_array<Slot>({
        {&metric("thread.cpu"), Cpu},
        {&metric("thread.wait"), Wait},
        {&metric("thread.cpu.time"), Time},
        {&metric("thread.state"), Running, "running"},
        {&metric("thread.state"), Sleeping, "sleeping"},
        {&metric("thread.state"), Disk, "disk"},
        {&metric("thread.state"), Stopped, "stopped"},
        {&metric("thread.cpu.user"), User},
        {&metric("thread.cpu.system"), System},
        {&metric("thread.cpu.last"), LastCpu},
        {&metric("thread.switches.voluntary"), Blocked},
        {&metric("thread.switches.involuntary"), Preempted},
        {&metric("thread.migrations"), Migrations},
        {&metric("thread.faults.minor"), MinorFaults},
        {&metric("thread.faults.major"), MajorFaults},
        {&metric("process.cpu"), Cpu},
        {&metric("process.threads.unreadable"), Unreadable},
    });
    for (const Slot& slot : known) {
        if (slot.metric == info.metric && slot.part == info.subject.part) {
            return slot.series;
        }
    }
    return std::nullopt;
}

void setName(IndexedTask& task, const std::string& name)
{
    constexpr std::string_view digits = "0123456789";
    constexpr std::size_t paddedLength = 10;
    task.rawName = task.pool = name;
    task.name = displayText(name);
    task.sortName = task.name.toCaseFolded();
    task.searchText = task.sortName + u' ' + QString::number(task.id.id);
    if (const std::size_t last = name.find_last_of(digits); last != std::string::npos) {
        const std::size_t first = name.find_last_not_of(digits, last) + 1; // npos + 1 is 0.
        const std::size_t length = last + 1 - first;
        task.pool = name.substr(0, first) + '*' + name.substr(last + 1);
        const std::string zeros(paddedLength - std::min(length, paddedLength), '0');
        task.sortName = displayText(name.substr(0, first) + zeros + name.substr(first)).toCaseFolded();
    }
}

/// Gives `tasks` the keys and names of `infos`, in one walk through both. True if any had to go.
template <typename Info>
bool follow(ThreadIndex::Tasks& tasks, const std::map<TaskId, Info>& infos)
{
    bool removed = false;
    auto task = tasks.begin();
    for (const auto& [id, info] : infos) {
        while (task != tasks.end() && task->first < id) {
            task = tasks.erase(task);
            removed = true;
        }
        const bool isNew = task == tasks.end() || task->first != id;
        if (isNew) {
            task = tasks.emplace_hint(task, id, std::make_shared<IndexedTask>());
            task->second->id = id;
        }
        if (isNew || task->second->rawName != info.name) {
            setName(*task->second, info.name);
        }
        ++task;
    }
    removed = removed || task != tasks.end();
    tasks.erase(task, tasks.end());
    return removed;
}

void noteLifetime(IndexedTask& task, bool watched, std::optional<Nanoseconds> exit, const Snapshot& snapshot)
{
    const auto cpu = task.series[IndexedTask::Cpu];
    if (task.watched == watched && task.exited == exit.has_value() && (task.sampled || !cpu)) {
        return;
    }
    task.watched = watched;
    task.exited = exit.has_value();
    task.past.reset();
    task.sampled = cpu ? snapshot.lifetime(*cpu) : std::nullopt;
    if (watched && !exit) {
        if (task.sampled) {
            task.sampled->to = Nanoseconds::max();
        }
        return;
    }
    const Nanoseconds end = exit.value_or(Nanoseconds{0});
    task.past = task.sampled.value_or(TimeRange{end, end});
    if (watched) {
        task.past->to = end;
        const auto time = task.series[IndexedTask::Time];
        const auto last = time ? snapshot.last(*time) : std::nullopt;
        task.finalTime = last ? std::optional(last->reading) : std::nullopt;
    }
}

} // namespace

std::optional<Reading> IndexedTask::reading(const Snapshot& snapshot, Series which, Nanoseconds time) const
{
    if (goneAt(time)) {
        return which == Time ? finalTime : std::nullopt; // A total stays true after the exit.
    }
    const auto point = series[which] ? snapshot.at(*series[which], time) : std::nullopt;
    return point ? std::optional(point->reading) : std::nullopt;
}

bool ThreadIndex::update(const Snapshot& snapshot)
{
    if (snapshot.directory() == directory_) {
        return false;
    }
    directory_ = snapshot.directory();
    const bool lostProcesses = follow(processes_, directory_->processes());
    if (follow(threads_, directory_->threads()) || lostProcesses) {
        highestSeries_.reset(); // As many old series may have come back in their place.
    }
    takeSeries();

    for (auto info = directory_->processes().begin(); const auto& [id, process] : processes_) {
        process->threads.clear();
        process->watched = (info++)->second.watched;
        process->exited = directory_->exitTime(id).has_value();
    }
    for (auto info = directory_->threads().begin(); const auto& [id, thread] : threads_) {
        if (const auto process = processes_.find((info++)->second.process); process != processes_.end()) {
            process->second->threads.push_back(thread);
            noteLifetime(*thread, process->second->watched, directory_->exitTime(process->first, id), snapshot);
        }
    }
    return true;
}

ThreadCounts ThreadIndex::countAt(Nanoseconds time) const
{
    ThreadCounts counts;
    for (const auto& [id, thread] : threads_) {
        if (thread->goneAt(time)) {
            counts.exited += thread->exited && thread->watched ? 1 : 0;
        } else if (thread->sampled ? thread->sampled->from < time : !thread->past) {
            ++counts.alive;
        }
    }
    return counts;
}

void ThreadIndex::takeSeries()
{
    const auto& all = directory_->series();
    auto next = highestSeries_ ? all.upper_bound(*highestSeries_) : all.begin();
    // Ids are handed out in rising order, but a file that lacks its start may declare an old one late.
    if (seriesCount_ + static_cast<std::size_t>(std::distance(next, all.end())) != all.size()) {
        next = all.begin();
    }
    for (; next != all.end(); ++next) {
        const Subject& subject = next->second.subject;
        if (const auto slot = slotOf(next->second)) {
            const Tasks& tasks = subject.thread ? threads_ : processes_;
            if (const auto task = tasks.find(subject.thread ? subject.thread : subject.process); task != tasks.end()) {
                task->second->series[*slot] = next->first;
            }
        }
    }
    seriesCount_ = all.size();
    highestSeries_ = all.empty() ? std::nullopt : std::optional(all.rbegin()->first);
}

} // namespace loadline::ui

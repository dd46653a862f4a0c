#include "core/formats/import/series_ids.h"

#include <algorithm>
#include <limits>

namespace loadline::importing {
namespace {

/// Four times what a capture holds at one time, which leaves room for the ended ones that are yet to be dropped.
constexpr std::size_t maxLiveSeries = 2'000'000;
constexpr std::size_t maxLiveText = std::size_t{512} << 20;
/// Below this, nothing is dropped.
constexpr std::size_t minSeriesToDrop = 16'384;

} // namespace

std::size_t SeriesIds::Hash::operator()(const Key& key) const
{
    const auto& [metric, subject] = key;
    std::size_t hash = std::hash<const Metric*>()(metric);
    for (const std::size_t part : {std::hash<std::string>()(subject.device), std::hash<TaskId>()(subject.process),
                                   std::hash<TaskId>()(subject.thread), std::hash<std::string>()(subject.part)}) {
        hash = hash * 8191 + part;
    }
    return hash;
}

std::vector<SeriesIds::Dropped> SeriesIds::begin(const Record& record)
{
    // Looking only after growth by a half keeps the time for each series constant.
    const bool due = record.time > time_ && series_.size() > std::max(minSeriesToDrop, sizeAfterDrop_ / 2 * 3);
    time_ = record.time;
    if (!record.entries.empty() && record.entries.front().metric != nullptr && tickTime_ != time_) {
        tickTime_ = time_;
        ++ticks_;
    }
    return due ? dropEnded() : std::vector<Dropped>();
}

/// Each tick lists its series in much the same order, which saves hashing their names.
SeriesIds::Series& SeriesIds::findOrAdd(const Entry& entry)
{
    const Subject& subject = entry.subject;
    auto* found = last_ != nullptr ? last_->next : nullptr;
    if (found == nullptr || found->first.first != entry.metric || found->first.second != subject) {
        const auto [place, isNew] = series_.try_emplace({entry.metric, subject});
        found = &*place;
        if (isNew) {
            if (series_.size() > maxLiveSeries || nextId_ == std::numeric_limits<SeriesId>::max()) {
                throw BadRow(
                    "the host has more than the limit of 2,000,000 series at one time, or of 4 billion in all");
            }
            found->second = {.id = nextId_++, .task = &tasks_[{subject.process, subject.thread}]};
        }
        if (last_ != nullptr) {
            last_->next = found;
        }
    }
    last_ = &found->second;
    return *last_;
}

SeriesId SeriesIds::idOf(const Entry& entry)
{
    const Subject& subject = entry.subject;
    Series& series = findOrAdd(entry);
    Task& task = *series.task;
    task.lastRow = time_;
    if (entry.metric != nullptr) {
        task.lastTick = ticks_;
    } else if (entry.kind == Event::Kind::Start || entry.kind == Event::Kind::Exit) {
        task.exited = entry.kind == Event::Kind::Exit;
    }

    const Gap* gap = entry.reading.gap();
    const std::size_t textSize = subject.device.size() + subject.part.size() + entry.processName.size() +
                                 entry.threadName.size() + (gap != nullptr ? gap->detail.size() : 0);
    textSize_ += std::max(textSize, series.textSize) - series.textSize;
    series.textSize = std::max(textSize, series.textSize);
    if (textSize_ > maxLiveText) {
        throw BadRow("the names and notes of the host's series take more than the limit of 512 MiB at one time");
    }
    return series.id;
}

/// An exit is listed before the last readings of its task. The wide CSV has no exits, nor has an export of chosen
/// metrics, so there only silence tells.
bool SeriesIds::hasEnded(const Task& task) const
{
    const auto missed = [&](std::size_t ticks) { return !task.lastTick || ticks_ - *task.lastTick > ticks; };
    return (task.exited && missed(2)) || (time_ - task.lastRow > std::chrono::minutes(1) && missed(8));
}

std::vector<SeriesIds::Dropped> SeriesIds::dropEnded()
{
    std::vector<Dropped> dropped;
    std::erase_if(series_, [&](const auto& entry) {
        const auto& [key, series] = entry;
        const bool ended = key.second.process && hasEnded(*series.task);
        if (ended) {
            dropped.push_back({series.id, key.second});
            textSize_ -= series.textSize;
        }
        return ended;
    });
    std::erase_if(tasks_, [&](const auto& entry) { return entry.first.first && hasEnded(entry.second); });
    for (auto& [key, series] : series_) {
        series.next = nullptr;
    }
    last_ = nullptr;
    sizeAfterDrop_ = series_.size();
    return dropped;
}

} // namespace loadline::importing

#include "core/formats/import/series_plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace loadline::importing {
namespace {

constexpr std::size_t mostSeries = 500'000;
constexpr std::size_t mostText = std::size_t{64} << 20;
constexpr std::chrono::years longest{10};

} // namespace

void Pace::add(Nanoseconds step)
{
    if (count_ < steps_.size()) {
        steps_.at(count_++) = step;
        std::ranges::sort(std::span(steps_).first(count_));
    }
}

std::optional<Nanoseconds> Pace::period() const
{
    return count_ == 0 ? std::nullopt : std::optional(steps_.at((count_ - 1) / 2));
}

std::size_t SeriesPlan::Hash::operator()(const Key& key) const
{
    const auto& [metric, subject] = key;
    std::size_t hash = std::hash<const Metric*>()(metric);
    for (const std::size_t part : {std::hash<std::string>()(subject.device), std::hash<TaskId>()(subject.process),
                                   std::hash<TaskId>()(subject.thread), std::hash<std::string>()(subject.part)}) {
        hash = hash * 8191 + part;
    }
    return hash;
}

void SeriesPlan::add(const Record& record, Notes& notes)
{
    if (record.time < last_) {
        throw BadRow("the row is earlier than the one before. Sort the rows by time");
    }
    if (record.time > longest) {
        throw BadRow("the row is more than the limit of 10 years after the start");
    }
    last_ = record.time;
    const bool isTick = record.entries.empty() ? format_ == Format::Smi : record.entries.front().metric != nullptr;
    if (isTick && lastReading_ != record.time) {
        if (lastReading_) {
            pace_.add(record.time - *lastReading_);
        }
        previousReading_ = std::exchange(lastReading_, record.time);
        ++ticks_;
    }
    for (const Entry& entry : record.entries) {
        addEntry(entry, record.time, notes);
    }
}

void SeriesPlan::addEntry(const Entry& entry, Nanoseconds time, Notes& notes)
{
    const Subject& subject = entry.subject;
    // The events of one task count as a series, so that the limits cover tasks that have nothing else.
    const auto [found, isNew] = ids_.try_emplace({entry.metric, subject}, static_cast<SeriesId>(series_.size()));
    if (isNew) {
        if (++usage_->series > mostSeries) {
            throw BadRow("the file has more than the limit of 500,000 series");
        }
        series_.emplace_back();
        if (subject.process && !subject.thread) {
            processes_.insert(subject.process);
        }
        if (entry.metric != nullptr) {
            learnFrom(*entry.metric, subject);
        }
    }
    Series& series = series_[found->second];
    const Gap* gap = entry.reading.gap();
    const std::size_t textSize = subject.device.size() + subject.part.size() + entry.processName.size() +
                                 entry.threadName.size() + (gap != nullptr ? gap->detail.size() : 0);
    usage_->text += std::max(textSize, series.textSize) - series.textSize;
    series.textSize = std::max(textSize, series.textSize);
    if (usage_->text > mostText) {
        throw BadRow("the names and notes of the series take more than the limit of 64 MiB");
    }
    if (entry.metric == nullptr) {
        return;
    }
    // The time that a process was off a tool's list says nothing of its period.
    const bool wasUnlisted = format_ == Format::Smi && subject.process && series.last != previousReading_;
    if (series.last == time) {
        addRepeat(entry, found->second, notes);
    } else if (series.lastWasValue && !wasUnlisted && (gap == nullptr || format_ == Format::Smi)) {
        series.pace.add(time - series.last);
    }
    series.last = time;
    series.lastWasValue = gap == nullptr || format_ == Format::Smi;
}

void SeriesPlan::learnFrom(const Metric& what, const Subject& subject)
{
    if (what.id == "process.memory.rss") { // The window also records it of the machine's largest processes.
        resident_.insert(subject.process.id);
    } else if (subject.thread || what.id.starts_with("process.memory.") || what.id.starts_with("tree.")) {
        watched_.insert(subject.process.id);
    } else if (what.id.starts_with("gpu.") && !subject.device.empty()) {
        devices_.try_emplace(subject.device, static_cast<int>(devices_.size()));
    }
}

/// A recording's last tick can fall in the same millisecond as the one before. Repeats that go on are something else.
void SeriesPlan::addRepeat(const Entry& entry, SeriesId id, Notes& notes)
{
    if (ticks_ != repeatedTick_) {
        repeated_.clear();
    }
    const std::string what = fmt::format("a second reading of {} at the same time", entry.metric->id);
    if (format_ == Format::Smi || ticks_ == repeatedTick_ + 1 || !repeated_.insert(id).second) {
        throw BadRow("the row is ambiguous: it has " + what +
                     ". Its time has lost digits, a column that tells the two apart is missing, or the row is doubled");
    }
    repeatedTick_ = ticks_;
    notes.add("repeat", "kept " + what);
}

SeriesId SeriesPlan::idOf(const Entry& entry) const
{
    const auto found = ids_.find({entry.metric, entry.subject});
    if (found == ids_.end()) {
        throw BadRow("the file changed while it was read");
    }
    return found->second;
}

Nanoseconds SeriesPlan::tick() const
{
    return pace_.period().value_or(std::chrono::seconds(1));
}

TaskId SeriesPlan::processOf(const Subject& subject) const
{
    if (!subject.thread) {
        return subject.process;
    }
    // Of the processes that have had this id, a thread belongs to the last that started no later than it did.
    const Pid pid = subject.process.id;
    const auto after = processes_.upper_bound({pid, subject.thread.started});
    if (after != processes_.begin() && std::prev(after)->id == pid) {
        return *std::prev(after);
    }
    return after != processes_.end() && after->id == pid ? *after : subject.process;
}

bool SeriesPlan::isWatched(TaskId process) const
{
    return (watched_.empty() && devices_.empty() ? resident_ : watched_).contains(process.id);
}

int SeriesPlan::indexOf(const std::string& device, std::size_t declared) const
{
    const auto found = devices_.find(device);
    return found != devices_.end() ? found->second : static_cast<int>(devices_.size() + declared);
}

} // namespace loadline::importing

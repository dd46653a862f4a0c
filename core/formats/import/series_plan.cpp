#include "core/formats/import/series_plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace loadline::importing {
namespace {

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
    for (const SeriesIds::Dropped& dropped : ids_.begin(record)) {
        live_.erase(dropped.id);
    }
    for (const Entry& entry : record.entries) {
        addEntry(entry, record.time, notes);
    }
}

void SeriesPlan::addEntry(const Entry& entry, Nanoseconds time, Notes& notes)
{
    const Subject& subject = entry.subject;
    const SeriesId id = ids_.idOf(entry);
    if (id == periods_.size()) {
        periods_.emplace_back();
        if (subject.process && !subject.thread) {
            processes_.insert(subject.process);
        }
        if (entry.metric != nullptr) {
            learnFrom(*entry.metric, subject);
        }
    }
    if (entry.metric == nullptr) {
        return;
    }
    Series& series = live_[id];
    const Gap* gap = entry.reading.gap();
    // The time that a process was off a tool's list says nothing of its period.
    const bool wasUnlisted = format_ == Format::Smi && subject.process && series.last != previousReading_;
    if (series.last == time) {
        addRepeat(entry, id, notes);
    } else if (series.lastWasValue && !series.pace.settled() && !wasUnlisted &&
               (gap == nullptr || format_ == Format::Smi)) {
        series.pace.add(time - series.last);
        periods_[id] = *series.pace.period();
    }
    series.last = time;
    series.lastWasValue = gap == nullptr || format_ == Format::Smi;
}

void SeriesPlan::learnFrom(const Metric& what, const Subject& subject)
{
    if (what.id == "process.memory.rss") { // The window also records it of the machine's largest processes.
        resident_.insert(subject.process.id);
    } else if (subject.thread || what.scope == Metric::Scope::Tree ||
               (what.scope == Metric::Scope::Process && what.unit == Unit::Bytes)) {
        watched_.insert(subject.process.id);
    } else if (what.scope == Metric::Scope::Gpu && !subject.device.empty()) {
        devices_.try_emplace(subject.device, static_cast<int>(devices_.size()));
    }
}

/// A recording's last tick can fall in the same millisecond as the one before. Repeats that go on are something else.
void SeriesPlan::addRepeat(const Entry& entry, SeriesId id, Notes& notes)
{
    if (ticks_ != repeatedTick_) {
        repeated_.clear();
    }
    const std::string what = fmt::format("a second reading of {} at the same time", entry.metric->id.text());
    if (format_ == Format::Smi || ticks_ == repeatedTick_ + 1 || !repeated_.insert(id).second) {
        throw BadRow("the row is ambiguous: it has " + what +
                     ". Its time has lost digits, a column that tells the two apart is missing, or the row is doubled");
    }
    repeatedTick_ = ticks_;
    notes.add("repeat", "kept " + what);
}

std::optional<Nanoseconds> SeriesPlan::period(SeriesId id) const
{
    return periods_[id] > Nanoseconds{0} ? std::optional(periods_[id]) : std::nullopt;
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

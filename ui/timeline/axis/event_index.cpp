#include "ui/timeline/axis/event_index.h"

#include "ui/session/time_axis.h"

#include <algorithm>
#include <utility>

namespace loadline::ui {
namespace {

using namespace std::chrono_literals;
using IndexEntry = EventIndex::Entry;

/// As many as a history holds.
constexpr std::ptrdiff_t maxEntries = 256'000;

void dropOld(std::vector<IndexEntry>& entries, Nanoseconds before)
{
    entries.erase(entries.begin(), std::ranges::lower_bound(entries, before, {}, &IndexEntry::time));
    if (std::ssize(entries) > maxEntries + maxEntries / 8) {
        entries.erase(entries.begin(), entries.end() - maxEntries);
    }
}

} // namespace

void EventIndex::update(const Snapshot& snapshot)
{
    const TimeRange extent = snapshot.extent();
    if (std::exchange(stale_, false)) {
        read_.reset();
    }
    if (read_ == extent) {
        return;
    }
    // A frame's events may have the very time of the frame before, so that instant is read again.
    const Nanoseconds from = read_ && read_->to <= extent.to ? read_->to : extent.from;
    read_ = extent;
    for (auto* entries : {&markers_, &starts_, &exits_}) {
        entries->erase(std::ranges::lower_bound(*entries, from, {}, &IndexEntry::time), entries->end());
        dropOld(*entries, extent.from);
    }
    const Directory& directory = *snapshot.directory();
    for (Event& event : snapshot.events({from, extent.to})) {
        if (event.kind == Event::Kind::Marker || event.kind == Event::Kind::Alert) {
            markers_.push_back({event.time, event.process, std::move(event.text), event.kind == Event::Kind::Alert});
        } else if ((event.kind == Event::Kind::Start || event.kind == Event::Kind::Exit) && !event.thread) {
            if (const ProcessInfo* process = directory.process(event.process); process != nullptr && process->watched) {
                (event.kind == Event::Kind::Start ? starts_ : exits_).push_back({event.time, event.process, {}});
            }
        }
    }
}

std::optional<Nanoseconds> EventIndex::markerBefore(Nanoseconds time) const
{
    const auto later = std::ranges::lower_bound(markers_, time, {}, &IndexEntry::time);
    return later == markers_.begin() ? std::nullopt : std::optional(std::prev(later)->time);
}

std::optional<Nanoseconds> EventIndex::markerAfter(Nanoseconds time) const
{
    const auto later = std::ranges::upper_bound(markers_, time, {}, &IndexEntry::time);
    return later == markers_.end() ? std::nullopt : std::optional(later->time);
}

std::optional<TimeRange> EventIndex::phaseAt(Nanoseconds time) const
{
    const auto isPhaseBoundary = [](const IndexEntry& entry) { return !entry.alert; };
    const auto later = std::ranges::upper_bound(markers_, time, {}, &IndexEntry::time);
    const auto before = std::find_if(std::make_reverse_iterator(later), markers_.rend(), isPhaseBoundary);
    const auto after = std::find_if(later, markers_.end(), isPhaseBoundary);
    if (before == markers_.rend() && after == markers_.end()) {
        return std::nullopt;
    }
    const TimeRange phase{before == markers_.rend() ? read_->from : before->time,
                          after == markers_.end() ? read_->to : after->time};
    return phase.length() > 0ns ? std::optional(phase) : std::nullopt;
}

EventIndex::Entries within(EventIndex::Entries entries, TimeRange range)
{
    const auto first = std::ranges::lower_bound(entries, range.from, {}, &IndexEntry::time);
    return {first, std::ranges::upper_bound(first, entries.end(), range.to, {}, &IndexEntry::time)};
}

std::vector<int> columnsWith(EventIndex::Entries entries, const TimeScale& scale, int spacing)
{
    std::vector<int> columns;
    entries = within(entries, scale.visible);
    for (auto next = entries.begin(); next != entries.end();) {
        columns.push_back(qRound(scale.columnOf(next->time)));
        const Nanoseconds clear = scale.timeAt(columns.back() + spacing - 0.5);
        next = std::ranges::upper_bound(next + 1, entries.end(), clear, {}, &IndexEntry::time);
    }
    return columns;
}

} // namespace loadline::ui

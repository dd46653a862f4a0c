#include "core/history/event_log.h"

#include <algorithm>
#include <iterator>

namespace loadline {
namespace {

constexpr std::size_t eventsPerChunk = 256;
constexpr std::size_t maxChunks = 1000;

} // namespace

void EventLog::append(const std::vector<Event>& events)
{
    for (auto next = events.begin(); next != events.end();) {
        std::vector<Event> chunk;
        if (!chunks_.empty() && chunks_.back()->size() < eventsPerChunk) {
            chunk = *chunks_.back();
            chunks_.pop_back();
        }
        const auto count = std::min(events.end() - next, static_cast<std::ptrdiff_t>(eventsPerChunk - chunk.size()));
        chunk.insert(chunk.end(), next, next + count);
        next += count;
        chunks_.push_back(std::make_shared<const std::vector<Event>>(std::move(chunk)));
        if (chunks_.size() > maxChunks) {
            chunks_.erase(chunks_.begin());
        }
    }
}

void EventLog::keepOnly(const std::function<bool(const Event&)>& keep)
{
    std::vector<Event> kept;
    for (const auto& chunk : chunks_) {
        std::ranges::copy_if(*chunk, std::back_inserter(kept), keep);
    }
    chunks_.clear();
    append(kept);
}

std::vector<Event> EventLog::within(TimeRange range) const
{
    std::vector<Event> events;
    auto chunk =
        std::ranges::partition_point(chunks_, [&](const auto& each) { return each->back().time < range.from; });
    for (; chunk != chunks_.end() && (*chunk)->front().time <= range.to; ++chunk) {
        std::ranges::copy_if(**chunk, std::back_inserter(events),
                             [&](const Event& event) { return range.contains(event.time); });
    }
    return events;
}

} // namespace loadline

#include "core/formats/lost_frames.h"

#include <algorithm>
#include <set>
#include <utility>

namespace loadline {

void LostFrames::add(const Frame& frame)
{
    constexpr std::size_t eventsBetweenCleanups = 20'000;

    declared_.update(frame);
    events_.insert(events_.end(), frame.events.begin(), frame.events.end());
    for (const Sample& sample : frame.samples) {
        lostSince_.try_emplace(sample.series, std::max(frame.time - sample.span, gapEnd_.value_or(Nanoseconds::min())));
    }
    until_ = frame.time;
    if (events_.size() > eventsAtLastCleanup_ + eventsBetweenCleanups) {
        forgetShortLived();
        eventsAtLastCleanup_ = events_.size();
    }
}

/// Those whose whole life lies in the gap. Memory decides when, since up to then take() can still tell of them.
void LostFrames::forgetShortLived()
{
    std::set<std::pair<TaskId, TaskId>> shortLived;
    for (const Event& event : events_) {
        if (event.kind == Event::Kind::Start && declared_.exitTime(event.process, event.thread)) {
            shortLived.emplace(event.process, event.thread);
        }
    }
    std::erase_if(events_, [&](const Event& event) {
        return (event.kind == Event::Kind::Start || event.kind == Event::Kind::Exit) &&
               shortLived.contains({event.process, event.thread});
    });
    for (const SeriesId id : declared_.forgetExited()) {
        lostSince_.erase(id);
    }
}

Frame LostFrames::take(const Gap& gap)
{
    Frame frame = declared_.declarations();
    frame.time = until_.value_or(Nanoseconds{});
    frame.events = std::move(events_);
    const Reading reading = gap;
    for (const auto& [series, since] : lostSince_) {
        frame.samples.push_back({series, frame.time - since, reading});
    }
    *this = {};
    gapEnd_ = frame.time;
    return frame;
}

std::optional<Frame> LostFrames::clipped(const Frame& frame)
{
    if (!gapEnd_) {
        return std::nullopt;
    }
    const Nanoseconds maxSpan = frame.time - *gapEnd_;
    if (std::ranges::none_of(frame.samples, [&](const Sample& sample) { return sample.span > maxSpan; })) {
        return std::nullopt;
    }
    Frame copy = frame;
    for (Sample& sample : copy.samples) {
        sample.span = std::min(sample.span, maxSpan);
    }
    return copy;
}

} // namespace loadline

#include "core/formats/merge/event_merge.h"

#include <algorithm>
#include <tuple>

namespace loadline::merging {
namespace {

using namespace std::chrono_literals;

/// A marker or an alert has its true time, but for the rounding of a CSV's start and times.
constexpr Nanoseconds markerDoubt = 3ms;
/// Other events have the time of the tick at which their source was next read, and some are read seldom.
constexpr Nanoseconds slowestSource = 5s;
constexpr std::size_t maxRemembered = 1024;

auto contentOf(const Event& event)
{
    return std::tie(event.kind, event.process, event.thread, event.text, event.device);
}

} // namespace

bool EventMerge::isNew(InputId input, const Event& event, Nanoseconds tick)
{
    const bool exact = event.kind == Event::Kind::Marker || event.kind == Event::Kind::Alert;
    const Nanoseconds doubt = exact ? markerDoubt : std::max(tick, slowestSource);
    const auto same = std::ranges::find_if(recent_, [&](const Told& told) {
        return std::chrono::abs(event.time - told.event.time) <= std::max(doubt, told.doubt) &&
               contentOf(told.event) == contentOf(event) && !told.inputs.contains(input);
    });
    if (same != recent_.end()) {
        same->inputs.insert(input);
        return false;
    }
    if (recent_.size() == maxRemembered) {
        recent_.pop_front();
    }
    Told& told = recent_.emplace_back();
    told.event = event;
    told.doubt = doubt;
    told.inputs.insert(input);
    return true;
}

} // namespace loadline::merging

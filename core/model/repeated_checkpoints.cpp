#include "core/model/repeated_checkpoints.h"

#include <algorithm>
#include <utility>

namespace loadline {

bool RepeatedCheckpoints::isRepeat(const Event& event, std::size_t recorder, Nanoseconds origin)
{
    if (!event.checkpoint) {
        return false;
    }
    const Nanoseconds time = event.checkpoint->time + origin;
    Probe& probe = probes_.try_emplace(event.process, Probe{recorder, time}).first->second;
    if (std::exchange(probe.recorder, recorder) != recorder) {
        expectRepeats(event.process);
    }
    probe.newest = std::max(probe.newest, time);
    return time <= probe.repeatsUntil;
}

void RepeatedCheckpoints::removeFrom(Frame& frame, std::size_t recorder, Nanoseconds origin)
{
    std::erase_if(frame.events, [&](const Event& event) { return isRepeat(event, recorder, origin); });
    for (const Event& event : frame.events) {
        if (event.isProcessExit()) {
            forget(event.process);
        }
    }
}

void RepeatedCheckpoints::expectRepeats(TaskId process)
{
    constexpr std::chrono::milliseconds tolerance{3}; // A CSV rounds its start and its times.
    if (const auto known = probes_.find(process); known != probes_.end()) {
        known->second.repeatsUntil = known->second.newest + tolerance;
    }
}

} // namespace loadline

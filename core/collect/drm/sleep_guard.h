#pragma once

#include "core/collect/drm/devices.h"
#include "core/model/time.h"

namespace loadline {

/// Keeps the monitor from costing a laptop its GPU's sleep. A read wakes a suspended GPU and restarts an idle one's
/// autosuspend timer, so an idle GPU that may sleep is left alone until that timer has had time to run out.
class SleepGuard {
public:
    enum class State : std::uint8_t { Awake, Resting, Suspended };

    /// Never wakes the device. Ask it before any other read.
    State check(const FileRoot& root, const DrmDevice& device, Nanoseconds now);
    /// The GPU is at work, which also ends a rest.
    void noteWork(Nanoseconds now);

private:
    static constexpr Nanoseconds minIdleTime = std::chrono::seconds(5);

    std::optional<Nanoseconds> idleSince_;
    std::optional<Nanoseconds> restEnds_;
    Nanoseconds idleTime_ = minIdleTime; ///< How long it must be idle before a rest.
};

} // namespace loadline

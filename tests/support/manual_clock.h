#pragma once

#include "core/platform/system/clock.h"

#include <atomic>

namespace loadline::test {

/// Moves only when told to. It starts 1000 s after boot, at 2026-03-01T10:15:00Z.
class ManualClock final : public Clock {
public:
    void advance(Nanoseconds time) { awake_ += time.count(); }
    void suspendFor(Nanoseconds time) { asleep_ += time.count(); }

    Nanoseconds monotonic() const override { return std::chrono::seconds(1000) + Nanoseconds(awake_.load()); }
    Nanoseconds sinceBoot() const override { return monotonic() + Nanoseconds(asleep_.load()); }
    WallTime wall() const override { return WallTime(std::chrono::seconds(1772360100 - 1000)) + sinceBoot(); }

private:
    std::atomic<Nanoseconds::rep> awake_ = 0;
    std::atomic<Nanoseconds::rep> asleep_ = 0;
};

} // namespace loadline::test

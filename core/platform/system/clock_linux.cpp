#include "core/platform/system/clock.h"

#include <ctime>

namespace loadline {
namespace {

Nanoseconds readClock(clockid_t clock)
{
    timespec time{};
    clock_gettime(clock, &time);
    return std::chrono::seconds(time.tv_sec) + Nanoseconds(time.tv_nsec);
}

class SystemClock final : public Clock {
public:
    Nanoseconds monotonic() const override { return readClock(CLOCK_MONOTONIC); }
    Nanoseconds sinceBoot() const override { return readClock(CLOCK_BOOTTIME); }
    WallTime wall() const override { return WallTime(readClock(CLOCK_REALTIME)); }
};

} // namespace

std::shared_ptr<const Clock> systemClock()
{
    return std::make_shared<SystemClock>();
}

} // namespace loadline

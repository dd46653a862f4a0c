#include "core/platform/system/clock.h"

#include "core/platform/system/win32_windows.h"

namespace loadline {
namespace {

using InterruptTimeQuery = void WINAPI(ULONGLONG*);

/// Wine 8 lacks the precise interrupt times. The performance counter also counts from the boot.
Nanoseconds readClock(InterruptTimeQuery* query)
{
    if (query != nullptr) {
        ULONGLONG steps = 0;
        query(&steps);
        return Nanoseconds(100) * static_cast<std::int64_t>(steps);
    }
    LARGE_INTEGER count{};
    LARGE_INTEGER rate{};
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&rate);
    return std::chrono::seconds(count.QuadPart / rate.QuadPart) +
           Nanoseconds(std::chrono::seconds(count.QuadPart % rate.QuadPart)) / rate.QuadPart;
}

class SystemClock final : public Clock {
public:
    Nanoseconds monotonic() const override { return readClock(awake_); }
    Nanoseconds sinceBoot() const override { return readClock(sinceBoot_); }
    WallTime wall() const override
    {
        FILETIME now{};
        GetSystemTimePreciseAsFileTime(&now);
        return toWallTime(now);
    }

private:
    InterruptTimeQuery* awake_ =
        optionalFunction<InterruptTimeQuery>(L"kernelbase.dll", "QueryUnbiasedInterruptTimePrecise");
    InterruptTimeQuery* sinceBoot_ =
        optionalFunction<InterruptTimeQuery>(L"kernelbase.dll", "QueryInterruptTimePrecise");
};

} // namespace

std::shared_ptr<const Clock> systemClock()
{
    return std::make_shared<SystemClock>();
}

} // namespace loadline

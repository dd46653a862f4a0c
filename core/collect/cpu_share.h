#pragma once

#include "core/model/time.h"

#include <optional>

namespace loadline {

/// The time of a running task lags by up to a scheduler tick, of which there are at least 100 a second, and reaped time
/// by two clock ticks of 10 ms.
inline constexpr Nanoseconds cpuLagPerThread = std::chrono::milliseconds(20);

/// Turns a running total of CPU time into percent of one core.
///
/// The kernel adds a running task's time in steps, at scheduler ticks and switches, so a short interval can hold more
/// than fits in it. The excess is carried into the next interval: the mean stays exact and no sample is impossible.
class CpuShare {
public:
    void restartAt(Nanoseconds total, Nanoseconds now);
    bool started() const { return last_.has_value(); }

    /// `cores` is how many could have been in use. An excess over `maxCarried` is no such step, and is reported in
    /// full. None on the first call and if the total fell; counting then starts again from here.
    std::optional<double> advanceTo(Nanoseconds total, Nanoseconds now, int cores = 1,
                                    Nanoseconds maxCarried = Nanoseconds::max());

private:
    struct Mark {
        Nanoseconds total;
        Nanoseconds time;
    };

    std::optional<Mark> last_;
    Nanoseconds carried_{};
};

} // namespace loadline

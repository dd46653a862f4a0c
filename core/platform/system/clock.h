#pragma once

#include "core/model/time.h"

#include <memory>

namespace loadline {

/// Safe to read from any thread.
class Clock {
public:
    virtual ~Clock() = default;

    /// Stands still while the machine is suspended, like the counters that it divides.
    virtual Nanoseconds monotonic() const = 0;
    /// Runs on through a suspend. Tasks' start times are on this scale.
    virtual Nanoseconds sinceBoot() const = 0;
    virtual WallTime wall() const = 0;
};

std::shared_ptr<const Clock> systemClock();

} // namespace loadline

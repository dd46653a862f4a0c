#pragma once

#include "core/platform/system/machine.h"

#include <map>
#include <optional>

namespace loadline::nvidia {

/// Decides when to let go of an idle GPU. One that is held open or polled never suspends, which drains a laptop.
class SleepPolicy {
public:
    explicit SleepPolicy(Machine machine) : machine_(std::move(machine)) {}

    /// Takes note of a reading. True if the GPU should be let go now.
    bool observe(const std::string& address, bool idle);
    /// True while the GPU is suspended, or is being given the time to get there.
    bool leaveAlone(const std::string& address);

private:
    struct Card {
        std::optional<Nanoseconds> letGoAt;
        std::optional<Nanoseconds> waitUntil;
        bool stayedAwake = false; ///< The last time that it was let go.
    };

    Machine machine_;
    std::map<std::string, Card> cards_;
};

} // namespace loadline::nvidia

#pragma once

#include "core/remote/link_state.h"

#include <memory>

namespace loadline::remote {

/// Permission to start one login. By default, sshd drops connections at random while ten others have yet to log in
/// (MaxStartups in sshd_config(5)), and any of this program's hosts may share a jump host. So there are few slots for
/// the whole process. A slot also expires, so that a host that hangs or asks for a password holds up no other.
class LoginSlot {
public:
    using Time = std::chrono::steady_clock::time_point;

    /// Leaves room for the user's own logins.
    static constexpr std::size_t count = 8;
    static constexpr Nanoseconds lifetime = std::chrono::seconds(1);
    /// How often to call tryAcquire() while it fails.
    static constexpr Nanoseconds pollInterval = std::chrono::milliseconds(20);

    /// True if this holds a slot now. It does so until release() or its destruction.
    bool tryAcquire(Time now = std::chrono::steady_clock::now());
    void release() { expiry_.reset(); }

private:
    std::shared_ptr<const Time> expiry_;
};

/// How long to wait after a first login has been dropped `drops` times in a row. None: give up and say so.
std::optional<Nanoseconds> delayAfterDrop(int drops, const LinkTiming& timing);

} // namespace loadline::remote

#include "core/remote/login_slot.h"

#include <algorithm>
#include <array>
#include <mutex>

namespace loadline::remote {

bool LoginSlot::tryAcquire(Time now)
{
    static std::mutex mutex;
    static std::array<std::weak_ptr<const Time>, count> slots;
    const std::scoped_lock lock(mutex);
    for (auto& slot : slots) {
        if (const auto expiry = slot.lock(); !expiry || *expiry <= now) {
            expiry_ = std::make_shared<const Time>(now + lifetime);
            slot = expiry_;
            return true;
        }
    }
    return false;
}

std::optional<Nanoseconds> delayAfterDrop(int drops, const LinkTiming& timing)
{
    // A server that bans this machine drops every connection, in the same way as a busy one drops some.
    constexpr int maxRetries = 12;
    return drops > maxRetries ? std::nullopt : std::optional(timing.firstRetry * std::min(drops, 6) / 2);
}

} // namespace loadline::remote

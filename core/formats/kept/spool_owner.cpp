#include "core/formats/kept/spool_owner.h"

namespace loadline::kept {
namespace {

/// More than a stalled file server takes, or a clock in the wrong time zone is off by.
constexpr Nanoseconds otherNodeTimeout = std::chrono::hours(24);
constexpr Nanoseconds thisMachineTimeout = 12 * heartbeatPeriod;

} // namespace

Liveness judgeLiveness(const SignsOfLife& signs, const ProcessIdentity& self, Nanoseconds uptime)
{
    const auto silentAfter = [&](Nanoseconds timeout) {
        return signs.silence >= timeout ? Liveness::Silent : Liveness::Alive;
    };
    if (signs.lock == LockState::Held) {
        return Liveness::Alive;
    }
    if (!signs.owner) {
        // The recorded host is the writer's unless it came through ssh. Blocks that come quickly are watched for.
        const bool local = signs.lock == LockState::Free && signs.recordedHost == self.host;
        const bool quick = signs.lastBlockSpan <= std::chrono::seconds(2);
        return silentAfter(!local ? otherNodeTimeout : quick ? Nanoseconds{0} : 2 * signs.lastBlockSpan);
    }
    const auto& [owner, locked] = *signs.owner;
    if (owner.bootId.empty() || self.bootId.empty()) {
        return silentAfter(otherNodeTimeout);
    }
    if (owner.bootId == self.bootId) {
        const bool visible = owner.host == self.host && owner.pidNamespace == self.pidNamespace;
        if (visible && !processCpuTime(owner.pid)) {
            return Liveness::Gone;
        }
        // Another container, or the PID is in use again. One kernel sees all its own locks.
        return silentAfter(locked && signs.lock == LockState::Free ? thisMachineTimeout : otherNodeTimeout);
    }
    if (owner.host == self.host && owner.machineId == self.machineId) {
        // A sign of life since this boot would come from a clone of the machine.
        return signs.silence >= uptime ? Liveness::Gone : silentAfter(thisMachineTimeout);
    }
    return silentAfter(otherNodeTimeout);
}

} // namespace loadline::kept

#pragma once

#include "core/platform/files/private_files.h"
#include "core/platform/system/system.h"

#include <optional>

namespace loadline::kept {

/// How often a recorder touches its spool's lock file.
inline constexpr std::chrono::seconds heartbeatPeriod{5};

/// The process that writes a spool.
struct SpoolOwner {
    ProcessIdentity process;
    bool locked = false; ///< It got the spool's lock.
};

/// What can be seen of a spool that has no end block.
struct SignsOfLife {
    std::optional<SpoolOwner> owner; ///< None for a spool of Loadline 0.1.
    LockState lock = LockState::Unknown;
    std::string recordedHost;
    Nanoseconds lastBlockSpan{};
    Nanoseconds silence{}; ///< Since any of its files changed.
};

enum class Liveness : std::uint8_t {
    Alive,  ///< Or it may be.
    Silent, ///< For too long, if the clocks can be trusted.
    Gone,
};

/// `self` is the process that asks, and `uptime` that of its machine. The rules are in docs/capture-format.md.
Liveness judgeLiveness(const SignsOfLife& signs, const ProcessIdentity& self, Nanoseconds uptime);

} // namespace loadline::kept

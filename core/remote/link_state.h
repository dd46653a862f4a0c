#pragma once

#include "core/model/time.h"

#include <cstdint>
#include <optional>
#include <string>

namespace loadline {

/// How the connection to one host's agent stands.
struct LinkState {
    enum class Phase : std::uint8_t { Connecting, Up, Down };
    enum class Cause : std::uint8_t {
        None,            ///< RemoteSession::hold() ended the try.
        CannotStart,     ///< The command could not be started on this machine.
        NoProgram,       ///< The host has no such program.
        CannotRun,       ///< It has, but cannot run it, such as for want of a library.
        VersionMismatch, ///< It speaks another version of the protocol, or is too old to have an agent.
        Transport,       ///< Status 255: ssh itself failed.
        Refused,         ///< The agent could not do as asked, such as for a process or GPU that is not there.
        Stalled,         ///< Nothing arrived in time.
        BadStream,       ///< What arrived breaks the protocol or its limits.
        Ended,           ///< The command ended in any other way.
    };

    Phase phase = Phase::Connecting;

    // While up.
    Nanoseconds clockOffset{}; ///< How far the host's wall clock is ahead of this machine's.
    Nanoseconds roundTrip{};   ///< The shortest of late. Times are right to within half of it.
    Nanoseconds delay{};       ///< How old the newest frame was when it arrived.

    // While down.
    Cause cause = Cause::None;
    std::string reason; ///< Worded like Gap::detail, and safe to print.
    std::string errors; ///< The end of the command's standard error: raw bytes from the other side.
    std::optional<int> exitStatus;
    std::optional<Nanoseconds> retryIn; ///< None: there is no further try until RemoteSession::retry().
};

/// The defaults suit ssh.
struct LinkTiming {
    /// For the agent's hello. Someone may be typing a password, for which sshd allows two minutes.
    Nanoseconds helloTimeout = std::chrono::seconds(150);
    Nanoseconds pingEvery = std::chrono::seconds(1);
    /// A link that has brought no byte for this long is given up.
    Nanoseconds stalledAfter = std::chrono::seconds(10);
    /// The agent exits when it has heard nothing for this long.
    Nanoseconds agentTimeout = std::chrono::seconds(60);
    Nanoseconds firstRetry = std::chrono::milliseconds(500); ///< It doubles with each failure.
    Nanoseconds longestRetry = std::chrono::seconds(30);
};

} // namespace loadline

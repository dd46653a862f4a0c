#pragma once

#include <cstdint>
#include <optional>

namespace loadline {

/// Asks for the memory-controller counters to be opened by the privileged helper.
struct DramAuthorisation {
    enum class Through : std::uint8_t { Nothing, Polkit, Sudo };

    Through through = Through::Nothing;
    int attempt = 0; ///< The helper is started once for each value, so raise it to ask again.

    bool operator==(const DramAuthorisation&) const = default;
};

/// The user's choices that single collectors act on.
struct SourceOptions {
    bool hardwareCounters = false;  ///< Count cycles, instructions, cache and branch events of watched processes.
    std::optional<double> dramPeak; ///< Bytes a second, in place of the estimate.
    DramAuthorisation dramAuthorisation;

    bool operator==(const SourceOptions&) const = default;
};

} // namespace loadline

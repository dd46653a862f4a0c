#pragma once

#include "core/model/time.h"

#include <optional>

namespace loadline::remote {

/// How another host's clock relates to ours, from pings. As in NTP's clock filter (RFC 5905, section 10), the one that
/// counts is the quickest, and its worth fades with age.
class RemoteClock {
public:
    /// The other clock read `remote` at some time between our `sent` and `received`.
    void add(Nanoseconds sent, Nanoseconds remote, Nanoseconds received);

    // These need a first add().
    Nanoseconds toLocal(Nanoseconds remote) const;
    Nanoseconds roundTrip() const { return best_->roundTrip; }
    /// How many seconds the other clock gains in one of ours. 0 until the pings can tell.
    double drift() const { return drift_; }

private:
    struct Probe {
        Nanoseconds local{};
        Nanoseconds remote{};
        Nanoseconds roundTrip{};
    };

    std::optional<Probe> best_;
    Probe anchor_; ///< An earlier best, from which the drift is measured.
    double drift_ = 0;
};

} // namespace loadline::remote

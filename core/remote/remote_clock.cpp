#include "core/remote/remote_clock.h"

#include <algorithm>

namespace loadline::remote {
namespace {

/// Linux lets NTP steer a clock by this much (adjtimex(2)), and there are two clocks.
constexpr double largestDrift = 2 * 500e-6;
/// What is assumed to be left after the correction, and how well the drift must be known to be used.
constexpr double driftError = 50e-6;

Nanoseconds scaled(Nanoseconds time, double factor)
{
    return fromSeconds(toSeconds(time) * factor);
}

} // namespace

void RemoteClock::add(Nanoseconds sent, Nanoseconds remote, Nanoseconds received)
{
    const Probe probe{sent + (received - sent) / 2, remote, received - sent};
    if (!best_) {
        best_ = anchor_ = probe;
        return;
    }
    const Nanoseconds age = std::chrono::abs(probe.local - best_->local);
    // How far the estimate lies outside what the two pings allow.
    const Nanoseconds miss = std::chrono::abs(toLocal(remote) - probe.local) - (probe.roundTrip + best_->roundTrip) / 2;
    if (miss > scaled(age, largestDrift)) { // A clock has jumped, as that of a paused virtual machine does.
        best_ = anchor_ = probe;
        drift_ = 0;
        return;
    }
    if (miss <= Nanoseconds{0} && probe.roundTrip / 2 > best_->roundTrip / 2 + scaled(age, driftError)) {
        return;
    }
    best_ = probe;
    const Nanoseconds baseline = probe.local - anchor_.local;
    if ((probe.roundTrip + anchor_.roundTrip) / 2 < scaled(baseline, driftError)) {
        const Nanoseconds gained = probe.remote - anchor_.remote - baseline;
        drift_ = std::clamp(toSeconds(gained) / toSeconds(baseline), -largestDrift, largestDrift);
    } else if (probe.roundTrip < anchor_.roundTrip / 2) {
        anchor_ = probe;
    }
}

Nanoseconds RemoteClock::toLocal(Nanoseconds remote) const
{
    const Nanoseconds since = remote - best_->remote;
    return best_->local + since - scaled(since, drift_ / (1 + drift_));
}

} // namespace loadline::remote

#include "core/collect/counters/event_sum.h"

#include <algorithm>

namespace loadline {

void EventSum::addThread(std::span<const PerfCount> gains)
{
    // On a hybrid CPU each counter runs only while the thread is on its type of core, which looks like multiplexing
    // but is none. So the raw counts are added, and the sum is scaled once (intel-hybrid.txt in perf's documentation).
    PerfCount sum;
    for (const PerfCount& gain : gains) {
        sum.count += gain.count;
        sum.running += gain.running;
        sum.enabled = std::max(sum.enabled, gain.enabled);
    }
    enabled_ += sum.enabled;
    running_ += std::min(sum.running, sum.enabled);
    if (sum.running > Nanoseconds{0}) {
        count_ += static_cast<double>(sum.count) * std::max(toSeconds(sum.enabled) / toSeconds(sum.running), 1.0);
        counted_ += sum.enabled;
    }
}

Reading EventSum::perSecond(Nanoseconds interval) const
{
    if (!anyThreadRan()) {
        return 0.0;
    }
    if (counted_ == Nanoseconds{0}) {
        return Gap{GapReason::Failed, "the event got no turn on the CPU's counters",
                   "If it lasts, stop other profilers, or free a counter with \"sudo sysctl kernel.nmi_watchdog=0\"."};
    }
    // The counters of a thread are read one after the other, so their times never quite agree.
    const bool multiplexed = toSeconds(running_) < 0.99 * toSeconds(enabled_);
    return {count_ * toSeconds(enabled_) / toSeconds(counted_) / toSeconds(interval),
            multiplexed ? Qualifier::Approximate : Qualifier::None};
}

} // namespace loadline

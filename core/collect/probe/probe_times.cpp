#include "core/collect/probe/probe_times.h"

#include <algorithm>

namespace loadline {

void placeProbeTimes(Batch& batch, Nanoseconds startSinceBoot, Nanoseconds frameTime)
{
    // Rounding both first makes a marker and its series agree to the microsecond.
    const auto place = [&](Nanoseconds sinceBoot) {
        using std::chrono::microseconds;
        return std::min<Nanoseconds>(
            std::chrono::round<microseconds>(sinceBoot) - std::chrono::round<microseconds>(startSinceBoot), frameTime);
    };
    for (Event& event : batch.events) {
        event.time = place(event.time);
    }
    for (Measurement& measurement : batch.measurements) {
        if (const auto seconds = measurement.reading.value(); seconds && measurement.metric->unit == Unit::Seconds) {
            measurement.reading = toSeconds(place(fromSeconds(*seconds)));
        }
    }
}

} // namespace loadline

#pragma once

#include "core/formats/prometheus/exposition.h"
#include "core/platform/system/clock.h"

#include <mutex>

namespace loadline::prometheus {

/// Stands between the sampling thread and any number of scrapes, so that sampling never waits for one.
class Exporter {
public:
    Exporter(Exposition exposition, std::shared_ptr<const Clock> clock);

    /// For the sampling thread.
    void append(FramePtr frame);
    /// For any thread. The text is made once a frame at most, and shared. Null before the first frame.
    std::shared_ptr<const std::string> page();

private:
    struct Arrival {
        FramePtr frame;
        WallTime wall;
        Nanoseconds sinceBoot{};
    };

    /// Needs `stateMutex_`.
    void takeArrivals();

    std::shared_ptr<const Clock> clock_;

    std::mutex arrivalsMutex_; ///< Held only to push or swap.
    std::vector<Arrival> arrivals_;

    std::mutex stateMutex_; ///< The sampling thread only ever tries it.
    Exposition exposition_;
    std::optional<Nanoseconds> newest_; ///< Since boot, so that a suspend ages it.
    std::shared_ptr<const std::string> page_;
    bool pageIsLate_ = false;
};

} // namespace loadline::prometheus

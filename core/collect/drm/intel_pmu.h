#pragma once

#include "core/collect/drm/devices.h"
#include "core/model/reading.h"
#include "core/platform/perf/perf_event.h"

#include <map>

namespace loadline {

/// How busy an Intel GPU's engines are, whoever's work it is.
class IntelPmu {
public:
    struct Engine {
        std::string kind; ///< As the driver's fdinfo names it.
        File busy;
        File clock; ///< xe's total ticks. i915 has none, since it counts nanoseconds.
        std::optional<std::pair<std::uint64_t, std::uint64_t>> last; ///< Busy and total.
    };

    /// Percent for each kind of engine, averaged over its instances. Empty if there is no PMU or it may not be used.
    std::map<std::string, Reading> read(const FileRoot& root, const DrmDevice& device);
    /// xe stays awake for as long as a counter is open.
    void release() { engines_.reset(); }
    bool denied() const { return denied_; }

private:
    std::optional<std::vector<Engine>> engines_;
    bool denied_ = false;
};

} // namespace loadline

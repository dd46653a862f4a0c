#pragma once

#include "core/collect/collector.h"
#include "core/collect/dram/copy_check.h"
#include "core/collect/dram/copy_plan.h"

#include <nlohmann/json_fwd.hpp>

namespace loadline {

/// What `doctor --measure-dram` finds out.
struct DramMeasurement {
    CopyPlan plan;
    std::size_t threads = 0;
    std::uint64_t copiedBytes = 0;
    Nanoseconds duration{};
    CopyCheck counters;

    /// Bytes read and written a second, as STREAM counts them.
    double bandwidth() const { return 2 * static_cast<double>(copiedBytes) / toSeconds(duration); }
};

/// Keeps every CPU and the memory busy for a second. Throws Failure.
DramMeasurement measureDram(Collector& counters);

std::string dramMeasurementText(const DramMeasurement& measurement);
nlohmann::ordered_json dramMeasurementJson(const DramMeasurement& measurement);

} // namespace loadline

#pragma once

#include "core/model/entities.h"
#include "core/model/metric.h"

#include <functional>
#include <optional>

namespace loadline {

/// The memory that a GPU's programs allocate from, at one time.
struct GpuMemoryPool {
    bool ofHost = false; ///< An integrated GPU's, which is system memory.
    std::optional<double> size;
    std::optional<double> room; ///< What can still be allocated.
    MetricId usedMetric;
};

/// The value of one of the GPU's series at that time.
using GpuValue = std::function<std::optional<double>(MetricId metricId, std::string part)>;

GpuMemoryPool memoryPoolOf(const DeviceInfo& device, const GpuValue& value);

} // namespace loadline

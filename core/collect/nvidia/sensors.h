#pragma once

#include "core/collect/nvidia/nvml_library.h"
#include "core/model/metric.h"
#include "core/model/reading.h"

#include <vector>

/// A GPU's figures beyond utilization and memory, in the catalogue's units.
namespace loadline::nvidia {

struct Figure {
    MetricId metric;
    std::string_view part; ///< A literal.
    Reading reading;
};
using Figures = std::vector<Figure>;

/// A gap for a share that is not between 0 and 100.
Reading percentage(nvml::Status status, double value, std::string_view what);

/// A gap for a draw that is impossible under the GPU's `limit`.
Reading readPower(const nvml::Api& api, nvml::Handle handle, std::optional<double> limit);
/// The power limit, temperature, fan, clocks and video engines.
Figures readSensors(const nvml::Api& api, nvml::Handle handle);
/// Blocks for 40 ms.
Figures readPcie(const nvml::Api& api, nvml::Handle handle);

} // namespace loadline::nvidia

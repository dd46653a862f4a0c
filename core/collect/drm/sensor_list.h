#pragma once

#include "core/collect/drm/devices.h"
#include "core/model/metric.h"

namespace loadline {

/// A sysfs file that holds one figure.
struct Sensor {
    MetricId metric;
    std::string part;
    std::string path;
    double scale = 1;                ///< From the file's unit to the metric's.
    double maximum = 0;              ///< In the metric's unit. More is a fault of the sensor.
    bool isCounter = false;          ///< The metric is the number's rise in a second.
    bool asksFirmware = true;        ///< A read is expensive, so it is made less often.
    bool isPartitionMetrics = false; ///< The file is a binary table, not a whole number.
};

/// The sensors that the device has. It reads only labels, which wakes nothing.
std::vector<Sensor> findSensors(const FileRoot& root, const DrmDevice& device);

} // namespace loadline

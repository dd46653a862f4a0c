#include "core/collect/batch.h"

#include <algorithm>

namespace loadline {

void Batch::add(MetricId metricId, Subject subject, Reading reading, Method method)
{
    measurements.push_back({&metric(metricId), std::move(subject), std::move(reading), method});
}

const Reading* Batch::find(MetricId metricId, const Subject& subject) const
{
    const auto found = std::ranges::find_if(measurements, [&](const Measurement& measurement) {
        return measurement.metric->id == metricId && measurement.subject == subject;
    });
    return found == measurements.end() ? nullptr : &found->reading;
}

const SourceStatus* Batch::status(std::string_view sourceId) const
{
    const auto found = std::ranges::find(statuses, sourceId, &SourceStatus::id);
    return found == statuses.end() ? nullptr : &*found;
}

} // namespace loadline

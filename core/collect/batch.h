#pragma once

#include "core/model/frame.h"

namespace loadline {

/// Where a series' figures come from, and how often.
struct Method {
    std::string_view name; ///< A literal: "schedstat", "NVML".
    Nanoseconds period{};  ///< For a series that is left out of some batches: how often it is due.
};

struct Measurement {
    const Metric* metric = nullptr;
    Subject subject;
    Reading reading;
    Method method;
};

/// What one collector found in one go. The sampler turns batches into frames: it numbers the series, works out the
/// spans, rounds the values and passes on only the descriptions that changed, so repeating one is harmless.
struct Batch {
    std::vector<SourceStatus> statuses; ///< Statuses with one id from several collectors are merged.
    std::vector<DeviceInfo> devices;
    std::vector<ProcessInfo> processes; ///< Each process and thread is described by its first measurement's batch.
    std::vector<ThreadInfo> threads;
    std::vector<Measurement> measurements;
    /// Their times are filled in later. The process collector reports the starts and exits of all local processes;
    /// others report only the Exit of a process that they could not identify.
    std::vector<Event> events;
    /// Nothing is there to measure, such as no GPU of this vendor, so the collector is asked only once a second.
    bool idle = false;

    void add(MetricId metricId, Subject subject, Reading reading, Method method);
    /// Null if the batch has no such measurement.
    const Reading* find(MetricId metricId, const Subject& subject) const;
    const SourceStatus* status(std::string_view sourceId) const;
};

} // namespace loadline

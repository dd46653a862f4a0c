#pragma once

#include "core/analysis/findings/finding.h"
#include "core/history/snapshot.h"

#include <functional>

namespace loadline::test {

/// A made-up recording for the findings' rules, whose series are functions of time.
class Scene {
public:
    /// From the time in seconds at which a sample ends.
    using Shape = std::function<Reading(double seconds)>;

    explicit Scene(double seconds, int logicalCpus = 8, double interval = 0.5);

    Subject process(std::string name, bool watched = true, const Subject& parent = {});
    Subject thread(const Subject& process, std::string name);
    Subject gpu(); ///< Numbered from 0.
    DeviceInfo& device(const Subject& gpu);

    /// Adds a series, or replaces its shape.
    SeriesId set(MetricId metricId, const Subject& subject, Shape shape);
    SeriesId set(MetricId metricId, const Subject& subject, const Reading& constant);
    /// The process exits with the last frame.
    void exits(const Subject& process);

    const Recording& recording() const { return recording_; }
    void play(const std::function<void(FramePtr)>& take) const;
    SnapshotPtr snapshot() const;
    Findings findings(TimeRange range = TimeRange::everything()) const;
    std::vector<std::string> ids() const; ///< Of what is found in the whole scene.
    std::optional<Finding> finding(std::string_view id) const;
    std::optional<std::string> whyUnchecked(std::string_view id) const;

private:
    double seconds_;
    Recording recording_;
    double interval_;
    Pid nextId_ = 100;
    Frame declared_;
    std::vector<Shape> shapes_;
    std::vector<TaskId> exiting_;
};

Subject withPart(Subject subject, std::string part);

} // namespace loadline::test

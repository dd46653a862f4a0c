#pragma once

#include "core/collect/collector.h"
#include "core/model/directory.h"
#include "core/sampling/sampler.h"
#include "tests/support/manual_clock.h"
#include "tests/support/scratch_tree.h"

#include <gtest/gtest.h>

namespace loadline::test {

inline Subject of(const FakeTask& process)
{
    return {.process = process.id()};
}

/// A real sampler on a simulated /proc and a manual clock, with an interval of one second. Every frame is checked
/// against the promises of frame.h.
class SamplerTest : public ::testing::Test {
protected:
    SamplerTest();

    /// Writes stat, status and cmdline.
    void putProcess(const FakeTask& process, const std::string& commandLine = "job") const;
    void putThread(Pid process, const FakeTask& thread, std::optional<Nanoseconds> running,
                   Nanoseconds waiting = {}) const;
    /// Like the kernel, it also makes descriptors that are still open useless.
    void endThread(Pid process, Pid thread) const;
    /// Its id goes to an unrelated process, which is how a plain folder can stand for a process that has gone.
    void endProcess(Pid process) const;
    /// The start time, in ticks, of a task that is born now.
    long now() const;

    void start(std::vector<CollectorEntry> collectors = {});
    const Frame& tick(Nanoseconds after = std::chrono::seconds(1));

    // Of the last frame.
    const Sample* sample(MetricId metricId, const Subject& subject = {}) const;
    std::optional<double> value(MetricId metricId, const Subject& subject = {}) const;
    std::optional<GapReason> gap(MetricId metricId, const Subject& subject = {}) const;
    bool hasEvent(Event::Kind kind, TaskId process, TaskId thread = {}) const;
    SourceStatus status(std::string_view id) const;

    ScratchTree tree;
    std::shared_ptr<ManualClock> clock = std::make_shared<ManualClock>();
    Settings settings;
    std::unique_ptr<Sampler> sampler;
    Directory directory;
    FramePtr frame;
};

} // namespace loadline::test

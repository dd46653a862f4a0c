#pragma once

#include "core/collect/collector.h"
#include "tests/support/manual_clock.h"
#include "tests/support/scratch_tree.h"

#include <gtest/gtest.h>

namespace loadline::test {

inline constexpr double mebibyte = 1024 * 1024;

/// The real collector on a simulated machine, with the fake NVML and a clock that the test moves.
class SimulatedNvidia : public testing::Test {
public:
    SimulatedNvidia();
    ~SimulatedNvidia() override;

protected:
    /// Sets the fake's scenario. Unless it says otherwise, its GPUs have the UUIDs "A", "B"...
    void simulate(std::string scenario) { scenario_ = std::move(scenario); }
    void useLibrary(const std::string& file);
    /// Starts a new collector, which looks at the machine afresh.
    void useFakeLibrary();
    void addCard(const std::string& address, const std::string& driver) const;
    void setPower(const std::string& address, std::string_view state) const;
    TaskId addProcess(Pid pid, const std::string& name = "job") const;

    /// Moves the clock on, and collects into `batch`.
    void collect(Nanoseconds after = std::chrono::seconds(1));
    /// The lines of the fake's call log that contain `text`, since the last collect() began.
    int calls(std::string_view text) const;
    std::optional<double> value(MetricId metricId, const std::string& device, TaskId process = {}) const;
    std::optional<GapReason> gap(MetricId metricId, const std::string& device, TaskId process = {}) const;
    SourceStatus status(std::string_view source) const;

    ScratchTree tree;
    Tick tick;
    Batch batch;

private:
    std::shared_ptr<ManualClock> clock_ = std::make_shared<ManualClock>();
    std::unique_ptr<Collector> collector_;
    std::string scenario_ = "{}";
};

} // namespace loadline::test

#include "core/alerts/alert_engine.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <utility>

namespace loadline {
namespace {

using namespace std::chrono_literals;
using enum AlertRule::Kind;

const Gap noAnswer{GapReason::Failed, "no answer", {}};

class AlertEngineTest : public ::testing::Test {
protected:
    void declare(MetricId id, const Subject& subject = {})
    {
        next.series.push_back({declared++, &metric(id), subject, "script"});
    }
    TaskId addProcess(Pid pid, Pid parent, const std::string& name, bool watched = true)
    {
        next.processes.push_back({.id = {pid}, .parent = {parent}, .name = name, .watched = watched});
        return {pid};
    }
    void end(Pid pid, Pid thread = 0)
    {
        next.events.push_back({.kind = Event::Kind::Exit, .time = now + 1s, .process = {pid}, .thread = {thread}});
    }
    /// One frame a second, with a reading for each of the first series.
    void run(int seconds, const std::vector<Reading>& readings = {})
    {
        for (int second = 0; second < seconds; ++second) {
            next.time = now += 1s;
            for (SeriesId id = 0; id < readings.size(); ++id) {
                next.samples.push_back({id, 1s, readings[id]});
            }
            std::ranges::move(engine.take(std::exchange(next, {})), std::back_inserter(alerts));
        }
    }
    void watchIdleGpu()
    {
        engine.setRules({idle});
        declare("gpu.utilization", {.device = "a"});
    }

    const AlertRule idle{.kind = Below, .metric = &metric("gpu.utilization"), .threshold = 5, .hold = 5min};
    AlertEngine engine;
    Frame next;
    SeriesId declared = 0;
    Nanoseconds now{};
    std::vector<Alert> alerts;
};

TEST_F(AlertEngineTest, FiresOnceWhenTheHoldIsComplete)
{
    watchIdleGpu();
    run(299, {0});
    run(1, {80});
    run(299, {0});
    EXPECT_TRUE(alerts.empty());
    run(1000, {2});
    ASSERT_EQ(alerts.size(), 1U);
    EXPECT_EQ(alerts[0].time, 600s);
    EXPECT_EQ(alerts[0].causes.at(0).figure, 2);
}

TEST_F(AlertEngineTest, GapsUnrecordedTimeAndLowerBoundsAreNotIdle)
{
    watchIdleGpu();
    run(400, {noAnswer});
    run(400, {{0, Qualifier::LowerBound}});
    run(299, {0});
    run(1, {noAnswer});
    run(299, {0});
    run(1);
    run(299, {0});
    EXPECT_TRUE(alerts.empty());
    run(1, {0});
    EXPECT_EQ(alerts.size(), 1U);
}

TEST_F(AlertEngineTest, RearmsOnlyWellClearOfTheThreshold)
{
    engine.setRules({{.metric = &metric("gpu.utilization"), .threshold = 95}});
    declare("gpu.utilization", {.device = "a"});
    for (const Reading& between : {Reading(94), Reading(91), Reading(noAnswer), Reading(0, Qualifier::LowerBound)}) {
        run(60, {96});
        run(60, {between});
    }
    run(60, {96});
    EXPECT_EQ(alerts.size(), 1U);
    run(1, {90});
    run(1, {96});
    EXPECT_EQ(alerts.size(), 2U);
}

TEST_F(AlertEngineTest, APercentageGoesByEachDevicesOwnLimit)
{
    engine.setRules({{.metric = &metric("gpu.memory.used"), .threshold = 95, .ofLimit = true, .hold = 2s}});
    for (const char* device : {"large", "small", "unknown"}) {
        declare("gpu.memory.used", {.device = device});
        declare("gpu.memory.total", {.device = device});
    }
    run(60, {96, 200, 96, 100, 96, noAnswer});
    ASSERT_EQ(alerts.size(), 1U);
    EXPECT_EQ(alerts[0].count, 1U);
    EXPECT_EQ(alerts[0].causes.at(0).subject.device, "small");
    EXPECT_EQ(alerts[0].time, 3s); // A level is known from its first reading on, at 1 s.
}

TEST_F(AlertEngineTest, RulesNarrowToADeviceAProcessOrAPart)
{
    declare("process.gpu.utilization", {.device = "a", .process = addProcess(7, 1, "python3")});
    declare("process.gpu.utilization", {.device = "b", .process = {7}});
    declare("process.gpu.utilization", {.device = "a", .process = addProcess(8, 1, "blender")});
    for (const char* part : {"", "0", "1"}) {
        declare("cpu.utilization", {.part = part});
    }
    declare("gpu.clock", {.device = "a", .part = "sm"});
    run(1);
    const Metric* share = &metric("process.gpu.utilization");
    EXPECT_EQ(engine.countCovered({.metric = share}), 3U);
    EXPECT_EQ(engine.countCovered({.metric = share, .process = "py*"}), 2U);
    EXPECT_EQ(engine.countCovered({.metric = share, .process = "8"}), 1U);
    EXPECT_EQ(engine.countCovered({.metric = share, .device = "b", .process = "8"}), 0U);
    EXPECT_EQ(engine.countCovered({.metric = &metric("cpu.utilization")}), 1U);
    EXPECT_EQ(engine.countCovered({.metric = &metric("cpu.utilization"), .part = "*"}), 2U);
    EXPECT_EQ(engine.countCovered({.metric = &metric("gpu.clock")}), 1U);
}

TEST_F(AlertEngineTest, RulesKnowScriptsAndTheNamesThatTheKernelCut)
{
    const auto add = [&](Pid pid, const char* name, const char* commandLine) {
        declare("process.cpu", {.process = addProcess(pid, 1, name, *commandLine != 0)});
        next.processes.back().commandLine = commandLine;
    };
    add(7, "python3", "python3 -u src/train_language_model.py");
    add(8, "train_language_", "/usr/bin/python3 ./train_language_model.py");
    add(9, "train_language_", "");
    add(10, "train_language_", "/usr/bin/python3 ./train_language_other.py");
    add(11, "vim", "vim train_language_model.py");
    next.threads.push_back({{70}, {7}, "checkpoint_writ"});
    declare("thread.cpu", {.process = {7}, .thread = {70}});
    run(1);
    const std::string script = "train_language_model.py";
    EXPECT_EQ(engine.countCovered({.metric = &metric("process.cpu"), .process = script}), 3U);
    EXPECT_EQ(engine.countCovered({.kind = Exit, .process = script}), 2U);
    EXPECT_EQ(engine.countCovered({.metric = &metric("thread.cpu"), .part = "checkpoint_writer"}), 1U);
}

TEST_F(AlertEngineTest, AThousandThreadsMakeOneAlert)
{
    engine.setRules({{.metric = &metric("thread.cpu"), .threshold = 50, .hold = 3s}});
    const TaskId process = addProcess(7, 1, "solver");
    for (Pid thread = 100; thread < 1100; ++thread) {
        declare("thread.cpu", {.process = process, .thread = {thread}});
    }
    run(40, std::vector<Reading>(1000, 99));
    ASSERT_EQ(alerts.size(), 1U);
    EXPECT_EQ(alerts[0].count, 1000U);
    EXPECT_EQ(alerts[0].causes.size(), 3U);
}

TEST_F(AlertEngineTest, ABurstOfExitsIsMergedAndNoneIsLost)
{
    engine.setRules({{.kind = Exit, .descendants = true}});
    addProcess(7, 1, "make");
    for (Pid child = 100; child < 600; ++child) {
        addProcess(child, 7, "cc");
        end(child);
        run(child % 25 == 24 ? 1 : 0);
    }
    run(60);
    ASSERT_EQ(alerts.size(), 2U);
    EXPECT_EQ(alerts[0].count, 25U);
    EXPECT_EQ(alerts[1].count, 475U);
    EXPECT_EQ(alerts[1].causes.at(0).processName, "cc");
    EXPECT_EQ(engine.directory().processes().size(), 1U);
}

TEST_F(AlertEngineTest, OnlyTheEndOfATopmostWatchedProcessCountsUnlessOneIsNamed)
{
    engine.setRules({{.kind = Exit}, {.kind = Exit, .process = "worker"}});
    addProcess(7, 1, "train");
    addProcess(8, 7, "worker");
    addProcess(9, 1, "worker", false);
    end(7, 70);
    end(9);
    run(1);
    EXPECT_TRUE(alerts.empty());
    end(8);
    end(7);
    run(1);
    ASSERT_EQ(alerts.size(), 2U);
    EXPECT_EQ(alerts[0].count + alerts[1].count, 2U);
    EXPECT_EQ(alerts[0].causes.at(0).processName, "train");
    EXPECT_EQ(alerts[1].causes.at(0).processName, "worker");
}

TEST_F(AlertEngineTest, EditingOtherRulesKeepsAHoldGoing)
{
    watchIdleGpu();
    run(200, {0});
    AlertRule off = idle;
    off.enabled = false;
    off.hold = 1s;
    engine.setRules({off, {.kind = Exit}, {.kind = Above}, idle, idle});
    run(100, {0});
    ASSERT_EQ(alerts.size(), 1U);
    EXPECT_EQ(alerts[0].time, 300s);
}

} // namespace
} // namespace loadline

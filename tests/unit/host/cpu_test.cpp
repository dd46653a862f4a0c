#include "core/collect/host/host_collector.h"
#include "tests/support/manual_clock.h"
#include "tests/support/scratch_tree.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <functional>

namespace loadline::test {
namespace {

using namespace std::chrono_literals;

/// The host collector on a /proc/stat whose CPUs all have the same times.
class MachineCpu : public testing::Test {
protected:
    /// In milliseconds.
    struct Times {
        double user = 0;
        double idle = 0;
        double ioWait = 0;
        double steal = 0;
    };

    /// The first call takes the baseline.
    void pass(Nanoseconds time, Times growth)
    {
        clock->advance(time);
        totals = {totals.user + growth.user, totals.idle + growth.idle, totals.ioWait + growth.ioWait,
                  totals.steal + growth.steal};
        write();
        const bool baseline = !collector;
        if (baseline) {
            collector = makeHostCollector({tree.root(), clockInUse});
        }
        batch = {};
        collector->collect({.baseline = baseline}, batch);
    }

    void write() const
    {
        const auto line = [&](int count) {
            const auto ticks = [&](double time) { return static_cast<std::int64_t>(count * time / 10); };
            return fmt::format(" {} 0 0 {} {} 0 0 {} 0 0\n", ticks(totals.user), ticks(totals.idle),
                               ticks(totals.ioWait), ticks(totals.steal));
        };
        tree.write("/proc/stat", "cpu " + line(2) + "cpu0" + line(1) + "cpu1" + line(1) + "intr 5\n");
    }

    /// -1 for a gap.
    double shown(MetricId id = "cpu.utilization", const std::string& part = "") const
    {
        const Reading* reading = batch.find(id, {.part = part});
        EXPECT_NE(reading, nullptr);
        return reading != nullptr ? reading->value().value_or(-1) : -1;
    }

    void expectLoad(double percent) const
    {
        EXPECT_NEAR(shown(), percent, 1e-9);
        EXPECT_NEAR(shown("cpu.utilization", "cpu1"), percent, 1e-9);
    }

    ScratchTree tree;
    std::shared_ptr<ManualClock> clock = std::make_shared<ManualClock>();
    std::shared_ptr<const Clock> clockInUse = clock;
    Times totals{1e6, 1e6, 1e6, 1e6};
    std::unique_ptr<Collector> collector;
    Batch batch;
};

TEST_F(MachineCpu, ThreadsOutOfStepWithTheTickShowTheirTrueLoad)
{
    // 2 ms of work every 10 ms. A tick that always finds a thread at work charges it the whole tick.
    pass(0s, {});
    for (const double sampled : {0, 100, 200, 400, 1000}) {
        pass(1s, {.user = sampled, .idle = 800});
        expectLoad(20);
    }
}

TEST_F(MachineCpu, RoundingToTicksDoesNotMoveTheMean)
{
    for (const double load : {0.0, 0.3, 20.0, 100.0}) {
        collector.reset();
        pass(0s, {});
        double whole = 0;
        double core = 0;
        constexpr int steps = 400;
        for (int step = 1; step <= steps; ++step) {
            constexpr double period = 253;
            const double idle = period * (100 - load) / 100;
            pass(253ms, {.user = period - idle, .idle = 0.7 * idle, .ioWait = 0.3 * idle});
            ASSERT_GE(shown(), 0);
            ASSERT_LE(shown(), 100);
            whole += shown() / steps;
            core += step % 4 == 0 ? shown("cpu.utilization", "cpu1") * 4 / steps : 0;
        }
        EXPECT_NEAR(whole, load, 0.03);
        EXPECT_NEAR(core, load, 0.03);
    }
}

TEST_F(MachineCpu, StolenTimeIsNotBusyWhetherOrNotItIsAlsoCountedAsIdle)
{
    pass(0s, {});
    for (const double idle : {500, 650, 800}) {
        pass(1s, {.user = 200, .idle = idle, .steal = 300});
        expectLoad(20);
        EXPECT_NEAR(shown("cpu.steal"), 30, 1e-9);
    }
}

TEST_F(MachineCpu, ACounterThatStepsBackOrJumpsLeavesTheTrueLoad)
{
    pass(0s, {});
    for (const Times growth : {Times{200, 800, 0, -5000}, Times{200, 800, 0, -100}, Times{200, 800, 0, 1e13}}) {
        pass(1s, growth);
        expectLoad(20);
        EXPECT_EQ(shown("cpu.steal"), -1);
    }
    for (const Times growth : {Times{100, 1100, -300}, Times{100, 800, -300}, Times{200, 800, -5000},
                               Times{200, 800, 5000}, Times{100, -300, 1100}, Times{200, -5000}, Times{-5000, 800}}) {
        SCOPED_TRACE(fmt::format("{} {} {}", growth.user, growth.idle, growth.ioWait));
        pass(1s, growth);
        expectLoad(20);
    }
}

TEST_F(MachineCpu, CountersThatStandStillOrAreResetAreAGapAndNotFullLoad)
{
    pass(0s, {});
    pass(1s, {});
    expectLoad(-1);
    pass(1s, {.user = -5000, .idle = -5000});
    expectLoad(-1);
    pass(1s, {.user = 200, .idle = 800});
    expectLoad(20);
}

TEST_F(MachineCpu, UnderLxcfsTheLoadIsAShareOfTheQuota)
{
    // A quota of 1.5 CPUs shows as two CPUs whose columns add up to three quarters of the time.
    tree.write("/proc/self/mountinfo", "91 80 0:45 /proc/stat /proc/stat rw - fuse.lxcfs lxcfs rw\n");
    totals = {};
    pass(0s, {});
    pass(1s, {.user = 150, .idle = 600});
    expectLoad(20);

    // Without CPU accounting for the container, lxcfs passes the kernel's lines on.
    pass(1s, {.user = 100, .idle = 700, .ioWait = 100});
    expectLoad(20);
}

TEST_F(MachineCpu, BeingPreemptedBetweenTheClockAndTheFileIsNotLoad)
{
    struct PreemptingClock final : Clock {
        std::shared_ptr<const Clock> clock;
        mutable std::function<void()> afterNextReading;

        Nanoseconds monotonic() const override
        {
            const Nanoseconds now = clock->monotonic();
            if (const auto action = std::exchange(afterNextReading, nullptr)) {
                action();
            }
            return now;
        }
        Nanoseconds sinceBoot() const override { return clock->sinceBoot(); }
        WallTime wall() const override { return clock->wall(); }
    };
    const auto preempting = std::make_shared<PreemptingClock>();
    preempting->clock = clock;
    clockInUse = preempting;
    pass(0s, {});
    preempting->afterNextReading = [&] {
        clock->advance(100ms);
        totals.idle += 80;
        write();
    };
    pass(1s, {.user = 200, .idle = 800});
    expectLoad(20);
    pass(1s, {.user = 200, .idle = 800});
    expectLoad(20);
}

} // namespace
} // namespace loadline::test

#include "core/collect/nvidia/gpu.h"
#include "core/collect/query_budget.h"
#include "tests/support/manual_clock.h"

#include <gtest/gtest.h>

namespace loadline::nvidia {
namespace {

using namespace std::chrono_literals;

class QueryPacing : public testing::Test {
protected:
    /// One tick of 250 ms on each of `gpus`. Returns the time spent in the driver.
    Nanoseconds tick(int gpus, const std::map<Query, Nanoseconds>& costs)
    {
        const Nanoseconds start = clock->monotonic();
        pacer.beginTick(250ms);
        for (const auto& item : costs) {
            for (int gpu = 0; gpu < gpus; ++gpu) {
                pacer.run(std::to_string(gpu), kindOf(item.first), [&] {
                    clock->advance(item.second);
                    ++runs[{gpu, item.first}];
                });
            }
        }
        const Nanoseconds spent = clock->monotonic() - start;
        clock->advance(250ms - spent % 250ms);
        return spent;
    }

    std::shared_ptr<test::ManualClock> clock = std::make_shared<test::ManualClock>();
    std::shared_ptr<QueryBudget> budget = std::make_shared<QueryBudget>();
    QueryPacer pacer{clock, budget};
    std::map<std::pair<int, Query>, int> runs;
};

TEST_F(QueryPacing, SlowListsAndPcieOnEightGpusStayUnderFivePercentAndDelayNothingElse)
{
    // Three lists and the samples at 4.5 ms each, and PCIe in both directions at 20 ms.
    const std::map<Query, Nanoseconds> costs{
        {Query::Load, 100us}, {Query::Sensors, 900us}, {Query::Pcie, 40ms}, {Query::Processes, 18ms}};
    constexpr int ticks = 480;
    Nanoseconds spent{};
    Nanoseconds longest{};
    for (int number = 0; number < ticks; ++number) {
        const Nanoseconds own = tick(8, costs);
        spent += own;
        longest = std::max(longest, own);
    }
    EXPECT_LT(spent, ticks * 250ms / 20);
    EXPECT_LT(longest, 250ms);
    for (int gpu = 0; gpu < 8; ++gpu) {
        EXPECT_EQ((runs[{gpu, Query::Load}]), ticks);
        EXPECT_GE((runs[{gpu, Query::Processes}]), 12);
        EXPECT_GE((runs[{gpu, Query::Pcie}]), 2);
    }
}

TEST_F(QueryPacing, AQueryThatTurnsCostlySlowsDownWithoutGoingStale)
{
    Nanoseconds answeredAt{};
    Nanoseconds period = 250ms;
    for (int number = 0; number < 120; ++number) {
        const Nanoseconds now = number * 250ms;
        const Nanoseconds cost = number < 4 ? 1ms : 50ms;
        pacer.beginTick(250ms);
        const auto answer = pacer.run("0", kindOf(Query::Load), [&] { clock->advance(cost); });
        clock->advance(answer ? 250ms - cost : 250ms);
        if (answer) {
            answeredAt = now;
            period = std::max<Nanoseconds>(*answer, 250ms);
        }
        ASSERT_LT(now - answeredAt, period * 19 / 10) << "tick " << number;
    }
    EXPECT_GE(period, 1250ms); // 50 ms is 4 % of that.
}

TEST_F(QueryPacing, AnAnswerStandsForAnEarlyTickThatWasSkipped)
{
    const auto askAfter = [&](Nanoseconds wait) {
        clock->advance(wait);
        pacer.beginTick(250ms);
        return pacer.run("0", kindOf(Query::Activity), [] {});
    };
    EXPECT_EQ(askAfter(0ms), 250ms);
    EXPECT_EQ(askAfter(220ms), std::nullopt);
    EXPECT_EQ(askAfter(250ms), 470ms);
    EXPECT_EQ(askAfter(250ms), 250ms);
}

TEST_F(QueryPacing, OneStalledCallDoesNotSlowAQueryDown)
{
    tick(1, {{Query::Load, 1ms}});
    tick(1, {{Query::Load, 30s}});
    EXPECT_EQ(tick(1, {{Query::Load, 1ms}}), 1ms);
}

TEST_F(QueryPacing, TwoVendorsShareOneBudgetUntilOneOfThemGoes)
{
    // Alone, each would take 8 ms of every 250, which is 3.2 %.
    constexpr QueryKind fdinfo{.name = "fdinfo", .weight = 8};
    std::optional<QueryPacer> other(std::in_place, clock, budget);
    constexpr int ticks = 400;
    Nanoseconds spent{};
    for (int number = 0; number < ticks; ++number) {
        other->beginTick(250ms);
        other->run("amd", fdinfo, [&] {
            clock->advance(8ms);
            spent += 8ms;
        });
        spent += tick(1, {{Query::Load, 8ms}});
    }
    EXPECT_LT(spent, ticks * 250ms / 20);
    EXPECT_GE((runs[{0, Query::Load}]), ticks / 3);

    other.reset();
    runs.clear();
    for (int number = 0; number < 10; ++number) {
        tick(1, {{Query::Load, 8ms}});
    }
    EXPECT_EQ((runs[{0, Query::Load}]), 10);
}

} // namespace
} // namespace loadline::nvidia

#include "core/analysis/percentile_search.h"
#include "core/analysis/range_totals.h"
#include "core/history/history.h"
#include "core/model/foreign_metrics.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace loadline {
namespace {

using namespace std::chrono_literals;

const Gap denied{GapReason::Denied, "no access", {}};

/// A recording that is written series by series.
class Script {
public:
    int opened = 0;

    /// Samples of `span` each, the first of which starts at `from`.
    void add(MetricId metricId, const Subject& subject, const std::vector<Reading>& readings, Nanoseconds from = 0s,
             Nanoseconds span = 1s)
    {
        const SeriesId id = nextId_++;
        at(from + span).series.push_back({id, &metric(metricId), subject, "script"});
        for (const Reading& reading : readings) {
            at(from += span).samples.push_back({id, span, reading});
        }
    }

    Subject process(Pid pid, std::string name, bool watched = true)
    {
        at(1s).processes.push_back({.id = {pid, 5ms}, .name = std::move(name), .watched = watched});
        return {.process = {pid, 5ms}};
    }

    Frame& at(Nanoseconds time)
    {
        frames_[time].time = time;
        return frames_[time];
    }

    std::optional<RangeStatistics> tryToMeasure(TimeRange range, const std::stop_token& stop, RangeLimits limits = {})
    {
        const auto open = [this](Nanoseconds from) {
            ++opened;
            return std::make_unique<Source>(frames_, from);
        };
        return measureRange(open, range, stop, limits);
    }

    RangeStatistics measure(TimeRange range, RangeLimits limits = {}) { return *tryToMeasure(range, {}, limits); }

    RangeStatistics estimate(TimeRange range, HistoryLimits limits = {}) const
    {
        History history({}, limits);
        for (const auto& [time, frame] : frames_) {
            history.append(std::make_shared<const Frame>(frame));
        }
        return *estimateRange(*history.snapshot(), range);
    }

private:
    using Frames = std::map<Nanoseconds, Frame>;

    class Source final : public FrameSource {
    public:
        Source(const Frames& frames, Nanoseconds from) : next_(frames.begin()), end_(frames.end())
        {
            for (; next_ != end_ && next_->first < from; ++next_) {
                skipped_.mergeChanges(next_->second);
            }
        }

        const Recording& recording() const override { return recording_; }
        double progress() const override { return 0; }
        FramePtr next() override
        {
            if (next_ == end_) {
                return nullptr;
            }
            Frame frame = (next_++)->second;
            frame.mergeChanges(std::exchange(skipped_, {}));
            return std::make_shared<const Frame>(std::move(frame));
        }

    private:
        Recording recording_;
        Frame skipped_;
        Frames::const_iterator next_;
        Frames::const_iterator end_;
    };

    Frames frames_;
    SeriesId nextId_ = 0;
};

std::vector<std::string> namesOf(const RangeStatistics& statistics, Ranking ranking, std::size_t count = 5)
{
    std::vector<std::string> names;
    for (const RangeSeries* each : topConsumers(statistics, ranking, count)) {
        names.push_back(each->series.process);
    }
    return names;
}

TEST(RangeStatistics, ThePercentileOfAnUnknownMetricKeepsItsDecimalsAndItsSign)
{
    ForeignMetrics metrics;
    metrics.describe({.id = "rail.offset", .unit = "V"});
    std::vector<Reading> readings;
    for (int step = 1; step <= 100; ++step) {
        readings.emplace_back(-step / 1e5);
    }
    Script script;
    script.add(metrics.find("rail.offset")->id, {}, readings);
    EXPECT_EQ(script.measure({0s, 100s}, {.bins = 32}).series.at(0).percentile95, -6 / 1e5);
}

TEST(PercentileSearch, AgreesWithSortingHoweverFewItsBins)
{
    std::mt19937_64 random(7);
    for (const std::size_t bins : {8U, 64U, 100'000U}) {
        for (const int bits : {1, 12, 40, 63}) {
            std::vector<std::pair<std::int64_t, int>> samples(2000);
            std::vector<std::int64_t> repeated;
            for (auto& [value, weight] : samples) {
                value = static_cast<std::int64_t>(random()) >> (64 - bits);
                weight = static_cast<int>(1 + random() % 5);
                repeated.insert(repeated.end(), weight, value);
            }
            std::ranges::sort(repeated);
            PercentileSearch search(95);
            for (; !search.done(); search.endPass()) {
                for (const auto& [value, weight] : samples) {
                    search.add(value, weight, bins);
                }
            }
            EXPECT_EQ(search.result(), repeated[(repeated.size() * 95 + 99) / 100 - 1]) << bins << " " << bits;
        }
    }
}

TEST(RangeStatistics, SpansCountOnlyAsFarAsTheyLieInTheRange)
{
    Script script;
    script.add("cpu.utilization", {}, {99, 10, 20, 80, 99});
    for (const RangeStatistics& statistics : {script.measure({1500ms, 3100ms}), script.estimate({1500ms, 3100ms})}) {
        const Summary summary = statistics.series.at(0).summary;
        EXPECT_EQ(summary.minimum, 10);
        EXPECT_EQ(summary.maximum, 80);
        EXPECT_EQ(summary.covered, 1600ms);
        EXPECT_NEAR(summary.mean, (0.5 * 10 + 20 + 0.1 * 80) / 1.6, 1e-9);
    }
    // 80 % holds for 6.25 % of the first range, and for 3.2 % of the second.
    EXPECT_EQ(script.measure({1500ms, 3100ms}).series.at(0).percentile95, 80);
    EXPECT_EQ(script.measure({1500ms, 3050ms}).series.at(0).percentile95, 20);
    EXPECT_EQ(script.measure({1s, 3s}).series.at(0).summary.maximum, 20);
}

TEST(RangeStatistics, ALongRangeIsReadAgainRatherThanHeldInMemory)
{
    std::vector<Reading> readings;
    readings.reserve(10'000);
    for (int i = 0; i < 10'000; ++i) {
        readings.emplace_back((i * 7919 % 10'000 + 1) * 4096.0); // Each of 1 to 10,000 pages once.
    }
    Script script;
    script.add("memory.used", {}, readings);
    EXPECT_EQ(script.measure({0s, 10'000s}, {.bins = 64}).series.at(0).percentile95, 9500 * 4096.0);
    EXPECT_GT(std::exchange(script.opened, 0), 1);
    EXPECT_EQ(script.measure({0s, 10'000s}).series.at(0).percentile95, 9500 * 4096.0);
    EXPECT_EQ(script.opened, 1);
}

TEST(RangeStatistics, GapsAreNotZeros)
{
    Script script;
    script.add("dram.total", {.device = "all"}, {100, denied, 300, denied});
    const RangeStatistics partly = script.measure({0s, 4s});
    EXPECT_EQ(partly.series.at(0).summary.minimum, 100);
    EXPECT_EQ(partly.series.at(0).summary.mean, 200);
    EXPECT_TRUE(partly.series.at(0).coversPartOf(partly.range));
    EXPECT_EQ(totalsOf(partly).at(0).amount, Reading(400, Qualifier::LowerBound));

    const RangeStatistics wholly = script.measure({1s, 2s});
    EXPECT_EQ(wholly.series.at(0).percentile95, std::nullopt);
    EXPECT_EQ(totalsOf(wholly).at(0).amount, Reading(denied));
}

TEST(RangeStatistics, TotalsCountNothingTwice)
{
    Script script;
    script.add("gpu.power", {.device = "a"}, {100, 300});
    script.add("gpu.power", {.device = "b"}, {50, 50});
    script.add("dram.total", {.device = "all"}, {10, 10});
    script.add("dram.total", {.device = "socket0"}, {10, 10});
    script.add("dram.peak", {.device = "all"}, {99, 99});
    script.add("network.rx", {}, {7, 7});
    script.add("network.rx", {.part = "eth0"}, {7, 7});
    script.add("tree.disk.read", script.process(1, "one"), {1, 2});
    script.add("process.disk.read", script.process(1, "one"), {1, 2});
    script.add("tree.disk.read", script.process(2, "two"), {5}, 1s);
    using Total = std::tuple<std::string_view, std::string, Reading>;
    std::vector<Total> totals;
    for (const RangeTotal& total : totalsOf(script.measure({0s, 2s}))) {
        totals.emplace_back(total.metric->id.text(), total.device, total.amount);
    }
    const std::vector<Total> expected{{"gpu.power", "", 500},    {"gpu.power", "a", 400}, {"gpu.power", "b", 100},
                                      {"dram.total", "all", 20}, {"network.rx", "", 14},  {"tree.disk.read", "", 8}};
    EXPECT_EQ(totals, expected);
}

TEST(RangeStatistics, RanksByCpuTimeByPeakAndByRise)
{
    Script script;
    const Subject steady = script.process(1, "steady");
    const Subject burst = script.process(2, "burst", false);
    script.add("process.cpu", steady, {40, 40, 40, 40});
    script.add("process.cpu", burst, {100}, 2s);
    script.add("process.cpu", script.process(3, "idle"), {0, 0, 0, 0});
    script.add("process.memory.rss", steady, {900, 800, 800, 800});
    script.add("process.memory.rss", burst, {200, 100, 700, 150});
    const RangeStatistics statistics = script.measure({0s, 4s});
    using Names = std::vector<std::string>;
    EXPECT_EQ(namesOf(statistics, Ranking::Cpu), (Names{"steady", "burst"}));
    EXPECT_EQ(namesOf(statistics, Ranking::PeakMemory, 1), Names{"steady"});
    ASSERT_EQ(namesOf(statistics, Ranking::MemoryGrowth), Names{"burst"});
    const RangeSeries& grown = *topConsumers(statistics, Ranking::MemoryGrowth, 1).at(0);
    EXPECT_EQ(grown.growth.rise, 600);
    EXPECT_EQ(grown.growth.net(), -50);
    EXPECT_TRUE(grown.unwatched);
}

TEST(RangeStatistics, AnInstantHasTheSampleThatCoversItThoughThatEndsLater)
{
    Script script;
    script.add("cpu.utilization", {}, {1, 2, 3, 4, 5, 6});
    script.add("process.cpu", script.process(1, "slow"), {70}, 1s, 5s);
    for (const RangeStatistics& statistics : {script.measure(rangeAt(2s)), script.estimate(rangeAt(2s))}) {
        ASSERT_EQ(statistics.series.size(), 2U);
        EXPECT_EQ(statistics.series[0].summary.mean, 2);
        EXPECT_EQ(statistics.series[1].summary.mean, 70);
        EXPECT_EQ(namesOf(statistics, Ranking::Cpu).at(0), "slow");
    }
}

TEST(RangeStatistics, AProcessThatIsRecordedTwiceIsOneEntry)
{
    Script script;
    script.add("process.cpu", script.process(1, "job"), {10});
    script.add("process.cpu", script.process(1, "job"), {30}, 2s);
    const RangeStatistics statistics = script.measure({0s, 3s});
    ASSERT_EQ(statistics.series.size(), 1U);
    EXPECT_EQ(statistics.series[0].summary.mean, 20);
    EXPECT_TRUE(statistics.series[0].coversPartOf(statistics.range));
}

TEST(RangeStatistics, ShortLivedTasksAreLeftOutAndCountedPastTheLimit)
{
    Script script;
    const Subject longLived = script.process(1, "long");
    script.add("process.cpu", longLived, std::vector<Reading>(20, 50));
    script.at(20s).events.push_back({Event::Kind::Exit, 20s, longLived.process});
    for (int i = 0; i < 100; ++i) {
        const Subject brief = script.process(100 + i, "brief");
        script.add("process.cpu", brief, {5}, i * 1s);
        script.at((i + 1) * 1s).events.push_back({Event::Kind::Exit, (i + 1) * 1s, brief.process});
    }
    const RangeStatistics statistics = script.measure({0s, 100s}, {.series = 12});
    EXPECT_LE(statistics.series.size(), 12U);
    EXPECT_EQ(statistics.series.size() + statistics.leftOut, 101U);
    EXPECT_EQ(namesOf(statistics, Ranking::Cpu).at(0), "long");
}

TEST(RangeStatistics, ATotalThatLacksShortLivedTasksIsALowerBound)
{
    Script script;
    for (int i = 0; i < 100; ++i) {
        const Subject brief = script.process(100 + i, "brief");
        script.add("tree.disk.read", brief, {5}, i * 1s);
        script.at((i + 1) * 1s).events.push_back({Event::Kind::Exit, (i + 1) * 1s, brief.process});
    }
    const TimeRange all{0s, 100s};
    const auto total = [](const RangeStatistics& statistics) { return totalsOf(statistics).at(0).amount; };
    EXPECT_EQ(total(script.measure(all)), Reading(500));
    EXPECT_EQ(total(script.estimate(all)), Reading(500));
    EXPECT_EQ(total(script.measure(all, {.series = 12})).qualifier(), Qualifier::LowerBound);
    EXPECT_EQ(total(script.estimate(all, {.exitedTasks = 12})).qualifier(), Qualifier::LowerBound);
}

TEST(RangeStatistics, GivesNothingOnceStopped)
{
    Script script;
    script.add("cpu.utilization", {}, {1});
    std::stop_source stop;
    stop.request_stop();
    EXPECT_FALSE(script.tryToMeasure({0s, 1s}, stop.get_token()).has_value());
}

} // namespace
} // namespace loadline

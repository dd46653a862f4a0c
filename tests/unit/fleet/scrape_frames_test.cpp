#include "core/formats/prometheus/scrape_frames.h"

#include <gmock/gmock.h>

#include <list>

using namespace loadline;
using namespace loadline::prometheus;
using namespace std::chrono_literals;
using testing::ElementsAre;

namespace {

struct Line {
    const char* name;
    double value;
    Labels labels = {{"device", "GPU-a"}};
};

constexpr auto busy = "loadline_gpu_utilization_ratio";
constexpr auto busySeconds = "loadline_gpu_utilization_seconds_total";
constexpr auto tick = "loadline_last_tick_timestamp_seconds";

/// Scrapes that are 20 s apart.
class PrometheusFrames : public testing::Test {
protected:
    Frame scrape(const std::vector<Line>& lines, Scrape::Outcome outcome = Scrape::Outcome::Succeeded)
    {
        std::list<ScrapedSeries> series;
        std::vector<ScrapedSample> samples;
        samples.reserve(lines.size());
        for (const Line& line : lines) {
            samples.push_back({&series.emplace_back(recognise(line.name, {line.labels, {}})), line.value});
        }
        time_ += 20s;
        return *frames_.add({outcome, 0, time_, 20s}, samples);
    }

    Reading readingOf(const std::vector<Line>& lines) { return scrape(lines).samples.at(0).reading; }

private:
    ScrapeFrames frames_{Target()};
    Nanoseconds time_{};
};

TEST_F(PrometheusFrames, ASteadyRateReadsAsPublishedAndABurstyOneAsItsCountersMean)
{
    EXPECT_EQ(readingOf({{busy, 0.93}, {busySeconds, 100}, {tick, 1000}}), Reading(93));
    EXPECT_EQ(readingOf({{busy, 0.93}, {busySeconds, 118.6}, {tick, 1020.03}}), Reading(93));
    EXPECT_EQ(readingOf({{busy, 0.93}, {busySeconds, 123.6}, {tick, 1040.03}}), Reading(25, Qualifier::Approximate));
    EXPECT_EQ(readingOf({{busy, 0.5}, {busySeconds, 2}, {tick, 1060}}), Reading(50)) << "after a restart";
}

TEST_F(PrometheusFrames, ATickThatIsScrapedTwiceCountsOnce)
{
    scrape({{busy, 0.1}, {tick, 1000}});
    EXPECT_THAT(scrape({{busy, 0.1}, {tick, 1000}}).samples, ElementsAre());
    EXPECT_THAT(scrape({{busy, 0.2}, {tick, 1040}}).samples, ElementsAre(Sample{0, 40s, 20}));
}

TEST_F(PrometheusFrames, AFailedScrapeIsAGapAndTheSameSeriesGoesOnAfterIt)
{
    scrape({{busy, 0.1}, {busySeconds, 1}, {tick, 1000}});
    const Frame outage = scrape({}, Scrape::Outcome::Failed);
    EXPECT_EQ(describe(*outage.samples.at(0).reading.gap()), "failed: Prometheus could not scrape this host");
    EXPECT_EQ(outage.sources.at(0).problem, GapReason::Failed);
    const Frame after = scrape({{busy, 0.2}, {busySeconds, 40}, {tick, 1040}});
    EXPECT_THAT(after.samples, ElementsAre(Sample{0, 20s, 20}));
    EXPECT_EQ(after.sources.at(0).problem, std::nullopt);
    EXPECT_THAT(after.series, ElementsAre());
}

TEST_F(PrometheusFrames, GapsAndQualifiersComeBack)
{
    const Labels asleep{{"device", "GPU-a"}, {"metric", "gpu.utilization"}, {"reason", "asleep"}, {"detail", "off"}};
    EXPECT_EQ(describe(*readingOf({{"loadline_gap_info", 1, asleep}}).gap()), "asleep: off");
    EXPECT_EQ(readingOf({{"loadline_gap_info", 1, asleep}, {busy, 0.3}}), Reading(30, Qualifier::Approximate));
    EXPECT_EQ(readingOf({{busy, 0.3, {{"device", "GPU-a"}, {"qualifier", "unreliable"}}}}),
              Reading(30, Qualifier::Unreliable));
    for (const double impossible : {std::numeric_limits<double>::quiet_NaN(), 1e300}) {
        EXPECT_NE(readingOf({{busy, impossible}}).gap(), nullptr);
    }
}

TEST_F(PrometheusFrames, AWindowWithTwoStatusesTakesTheNewOne)
{
    const Line working{"loadline_source_info", 1, {{"source", "dram"}, {"status", "ok"}}};
    const Line denied{"loadline_source_info", 1, {{"source", "dram"}, {"status", "denied"}}};
    scrape({working});
    EXPECT_EQ(scrape({denied, working}).sources.at(0).problem, GapReason::Denied);
    EXPECT_THAT(scrape({denied}).sources, ElementsAre());
}

TEST_F(PrometheusFrames, ACounterOfEventsThatRisesIsAnEvent)
{
    EXPECT_THAT(scrape({{"loadline_oom_kills_total", 3, {}}}).events, ElementsAre());
    const Event event = scrape({{"loadline_oom_kills_total", 5, {}}}).events.at(0);
    EXPECT_EQ(event.kind, Event::Kind::OutOfMemory);
    EXPECT_THAT(event.text, testing::HasSubstr(": 2 since"));
    EXPECT_THAT(scrape({{"loadline_oom_kills_total", 0, {}}}).events, ElementsAre());
}

TEST_F(PrometheusFrames, EndlessNewNamesAreRefused)
{
    const auto flood = [this] {
        for (int part = 0; part < 5000; ++part) {
            scrape({{"loadline_network_rx_bytes_per_second",
                     1,
                     {{"part", std::string(4000, 'x') + std::to_string(part)}}}});
        }
    };
    EXPECT_THAT(flood, testing::ThrowsMessage<Failure>(testing::HasSubstr("16 MiB")));
}

} // namespace

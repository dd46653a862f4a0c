#include "core/formats/prometheus/exporter.h"
#include "core/formats/prometheus/names.h"
#include "tests/support/manual_clock.h"

#include <gtest/gtest.h>

#include <set>
#include <thread>

namespace loadline::prometheus {
namespace {

using namespace std::chrono_literals;

constexpr TaskId job{4121, 880120ms};

Subject ofThread(Pid tid)
{
    return {.process = job, .thread = {tid, 881400ms}};
}

/// An exporter that gets a frame a second.
class Scrapes : public testing::Test {
protected:
    SeriesId declare(MetricId id, const Subject& subject = {})
    {
        SeriesInfo& info = frame.series.emplace_back();
        info.id = nextId++;
        info.metric = &metric(id);
        info.subject = subject;
        info.method = "counted";
        return info.id;
    }

    void tick(const std::vector<std::pair<SeriesId, Reading>>& readings, Nanoseconds span = 1s)
    {
        clock->advance(1s);
        frame.time = time += 1s;
        for (const auto& [series, reading] : readings) {
            frame.samples.push_back({series, span, reading});
        }
        exporter.append(std::make_shared<const Frame>(std::exchange(frame, {})));
    }

    void pass(int seconds)
    {
        for (int second = 0; second < seconds; ++second) {
            tick({});
        }
    }

    testing::AssertionResult shows(std::string_view text)
    {
        const auto page = exporter.page();
        return testing::AssertionResult(page->find(text) != std::string::npos) << *page;
    }

    std::shared_ptr<test::ManualClock> clock = std::make_shared<test::ManualClock>();
    Exporter exporter{Exposition({}, 1s, 1), clock};
    Frame frame;
    Nanoseconds time{};
    SeriesId nextId = 0;
};

TEST_F(Scrapes, ARateIsAGaugeAndACounterOfEverySpan)
{
    EXPECT_EQ(exporter.page(), nullptr);
    frame.processes.push_back({.id = job, .name = "python", .commandLine = "python --token=secret"});
    const SeriesId cpu = declare("process.cpu", {.process = job});
    tick({{cpu, 200}});
    tick({});
    tick({{cpu, 93.07}}, 2s);
    EXPECT_TRUE(shows("# TYPE loadline_process_cpu_ratio gauge\n"
                      R"(loadline_process_cpu_ratio{pid="4121",process="python",started="880.12"} 0.9307)"
                      "\n"));
    EXPECT_TRUE(shows(R"(_cpu_seconds_total{pid="4121",process="python",started="880.12"} 3.8614)"));
    EXPECT_TRUE(shows("# TYPE loadline_process_cpu_seconds_total counter\n"));
    EXPECT_TRUE(shows("\nloadline_last_tick_timestamp_seconds 1772360103\n"));
    EXPECT_FALSE(shows("secret"));
}

TEST_F(Scrapes, AGapHidesGaugeAndCounterAndTheCounterGoesOnAfterIt)
{
    const SeriesId read = declare("dram.read", {.device = "all"});
    tick({{read, 5e9}});
    tick({{read, Gap{GapReason::Denied, "no", {}}}});
    EXPECT_FALSE(shows("loadline_dram"));
    EXPECT_TRUE(shows(R"(loadline_gap_info{detail="no",device="all",metric="dram.read",reason="denied"} 1)"));
    tick({{read, 2e9}});
    EXPECT_TRUE(shows("loadline_dram_read_bytes_total{device=\"all\"} 7000000000\n"));
    EXPECT_FALSE(shows("loadline_gap_info"));
}

TEST_F(Scrapes, ASlowSeriesStaysBetweenItsReadingsAndGoesWhenTheyStop)
{
    pass(20);
    tick({{declare("gpu.power"), 300}}, 10s);
    pass(19);
    EXPECT_TRUE(shows("\nloadline_gpu_power_watts 300\n"));
    pass(3);
    EXPECT_FALSE(shows("power"));
}

TEST_F(Scrapes, AStalledSamplerPublishesNoOldValues)
{
    frame.sources.push_back(SourceStatus::working("nvidia", "1 GPU"));
    const SeriesId power = declare("gpu.power");
    tick({{power, 300}});
    EXPECT_TRUE(shows("loadline_source_up{source=\"nvidia\"} 1\n"));
    clock->suspendFor(1min);
    EXPECT_FALSE(shows("watts"));
    EXPECT_TRUE(shows(R"(metric="gpu.power",reason="late")"));
    EXPECT_TRUE(shows("loadline_source_up{source=\"nvidia\"} 0\n"));
    tick({{power, 310}});
    EXPECT_TRUE(shows("\nloadline_gpu_power_watts 310\n"));
}

TEST_F(Scrapes, AThreadKeepsItsPlaceUntilAnotherIsClearlyBusierOrItEnds)
{
    const SeriesId first = declare("thread.cpu", ofThread(1));
    const SeriesId second = declare("thread.cpu", ofThread(2));
    const auto run = [&](double firstCpu, double secondCpu) {
        for (int count = 0; count < 60; ++count) {
            tick({{first, firstCpu}, {second, secondCpu}});
        }
    };
    tick({{first, 10}, {second, 50}});
    run(55, 50);
    EXPECT_TRUE(shows("tid=\"2\"") && !shows("tid=\"1\"")) << *exporter.page();
    EXPECT_TRUE(shows("\nloadline_threads_omitted 1\n"));
    run(90, 50);
    EXPECT_TRUE(shows("tid=\"1\"") && !shows("tid=\"2\"")) << *exporter.page();

    frame.events.push_back({.kind = Event::Kind::Exit, .time = time, .process = job, .thread = ofThread(1).thread});
    tick({{first, 90}, {second, 50}});
    EXPECT_TRUE(shows("tid=\"2\"") && !shows("tid=\"1\"")) << *exporter.page();
    EXPECT_TRUE(shows("\nloadline_threads_omitted 0\n"));
}

TEST_F(Scrapes, NoFrameIsLostWhileOthersScrape)
{
    const SeriesId read = declare("dram.read");
    tick({{read, 1}});
    const std::jthread scraper([this](const std::stop_token& stop) {
        while (!stop.stop_requested()) {
            exporter.page();
        }
    });
    for (int count = 1; count < 5000; ++count) {
        tick({{read, 1}});
    }
    EXPECT_TRUE(shows("\nloadline_dram_read_bytes_total 5000\n"));
}

TEST(PrometheusNames, EveryNameIsUniqueWellFormedAndLeadsBackToItsMetric)
{
    std::set<std::string> names;
    for (const Family& family : allFamilies()) {
        EXPECT_EQ(family.name.find_first_not_of("abcdefghijklmnopqrstuvwxyz_"), std::string::npos) << family.name;
        EXPECT_EQ(family.name.ends_with("_total"), family.metric->kind == Metric::Kind::Total) << family.name;
        EXPECT_TRUE(names.insert(family.name).second) << family.name;
        EXPECT_TRUE(family.integralName.empty() || names.insert(family.integralName).second) << family.integralName;
        EXPECT_EQ(familyNamed(family.name), &family);
        EXPECT_EQ(familyOf(*family.metric), &family);
    }
    EXPECT_EQ(familyOf(metric("probe.checkpoint.time")), nullptr);
    EXPECT_EQ(familyOf(metric("thread.cpu.time"))->name, "loadline_thread_cpu_time_seconds_total");
    EXPECT_EQ(familyNamed("loadline_gpu_clock_hertz")->fromBaseUnit(1.41e9), 1410);
}

TEST(PrometheusNames, LabelsLeadBackToWhatTheyDescribe)
{
    GapLabels gap;
    gap.metric = &metric("thread.state");
    gap.series.subject = ofThread(4130);
    gap.series.subject.part = "disk";
    gap.series.process = "python";
    gap.series.thread = "loader \"0\"";
    gap.series.qualifier = Qualifier::LowerBound;
    gap.gap = {GapReason::Denied, "no access", {}};
    EXPECT_EQ(seriesFrom(labelsOf(gap.series)), gap.series);
    EXPECT_EQ(gapFrom(labelsOf(gap)), gap);

    const Recording host{"node7", {}, 16, "6.1", "Loadline 0.1.0", {8, 1, 2}};
    EXPECT_EQ(hostFrom(labelsOf(host)), host);
    const SourceStatus source{"dram", GapReason::Denied, "no access", "Ask.", false};
    EXPECT_EQ(sourceFrom(labelsOf(source)), source);
    const DeviceInfo device{"MIG-1", "1g.10gb", "nvidia 570", "0000:19:00.0", 3, false, "GPU-0", true};
    EXPECT_EQ(deviceFrom(labelsOf(device)), device);
    const ProcessInfo process{job, {.id = 1}, "python", "", true};
    EXPECT_EQ(processFrom(labelsOf(process)), process);
    const MethodLabels method{&metric("gpu.power"), "GPU-0", "NVML"};
    EXPECT_EQ(methodFrom(labelsOf(method)), method);
}

TEST(PrometheusNames, MalformedLabelsDescribeNothing)
{
    for (const auto& [key, value] :
         {std::pair{"pid", "-4"}, {"pid", "1e99"}, {"started", "nan"}, {"tid", "7"}, {"qualifier", "exact"}}) {
        EXPECT_EQ(seriesFrom({{key, value}}), std::nullopt) << key;
    }
    EXPECT_EQ(sourceFrom({{"source", "dram"}, {"status", "fine"}}), std::nullopt);
    EXPECT_EQ(gapFrom({{"metric", "gpu.mood"}, {"reason", "late"}}), std::nullopt);
    EXPECT_EQ(hostFrom({{"instance", "node7:9742"}}), std::nullopt);
}

} // namespace
} // namespace loadline::prometheus

#include "core/analysis/statistics.h"
#include "core/formats/export.h"
#include "tests/support/manual_clock.h"
#include "tests/support/string_sink.h"

#include <gmock/gmock-matchers.h>
#include <gtest/gtest.h>

namespace loadline::test {
namespace {

using namespace std::chrono_literals;
using testing::EndsWith;
using testing::HasSubstr;

const TaskId python{4121, 880120ms};
const TaskId loader{4130, 881400ms};
const TaskId heir{4121, 990s};

class Frames final : public FrameSource {
public:
    explicit Frames(std::vector<Frame> frames) : frames_(std::move(frames)) {}

    const Recording& recording() const override { return recording_; }
    FramePtr next() override { return next_ < frames_.size() ? std::make_shared<Frame>(frames_[next_++]) : nullptr; }
    double progress() const override { return static_cast<double>(next_) / static_cast<double>(frames_.size()); }

private:
    Recording recording_{.host = "node7", .start = ManualClock().wall()};
    std::vector<Frame> frames_;
    std::size_t next_ = 0;
};

OpenFrames opening(const std::vector<Frame>& frames)
{
    return [frames](Nanoseconds) { return std::make_unique<Frames>(frames); };
}

std::string exported(const std::vector<Frame>& frames, const ExportOptions& options)
{
    StringSink sink;
    EXPECT_TRUE(exportRecording(opening(frames), sink, options).complete);
    return sink.bytes;
}

/// A thread that is read at every tick, and a slower source that is denied at first.
std::vector<Frame> job()
{
    return {{.time = 1s,
             .processes = {{.id = python, .name = "python"}},
             .threads = {{loader, python, "loader-0"}},
             .series = {{0, &metric("dram.total"), {"all"}}, {1, &metric("thread.cpu"), {"", python, loader}}},
             .samples = {{0, 1s, Gap{GapReason::Denied, "no right", ""}}, {1, 1s, 10.5}}},
            {.time = 2s, .samples = {{1, 1s, 20.0}}},
            {.time = 5s,
             .samples = {{0, 4s, 7.0}, {1, 3s, 40.0}},
             .events = {{.kind = Event::Kind::Marker, .time = 3s, .text = "epoch 2"}}}};
}

std::vector<Frame> reusedPid()
{
    return {{.time = 1s,
             .processes = {{.id = python, .name = "a\"\\\n\xff"}},
             .series = {{0, &metric("process.cpu"), {"", python}}},
             .samples = {{0, 1s, 1.0}},
             .events = {{Event::Kind::Exit, 1s, python}}},
            {.time = 2s,
             .processes = {{.id = heir, .name = "b"}},
             .series = {{1, &metric("process.cpu"), {"", heir}}},
             .samples = {{1, 1s, 2.0}}}};
}

TEST(Export, ARangeStartsWithItsOpenGapsAndKeepsEventsAfterItsLastTick)
{
    EXPECT_THAT(exported(job(), {.range = {2s, 4s}}),
                EndsWith(",note\n"
                         "2026-03-01T10:15:02.000Z,2.000,node7,all,,,,,,,dram.total,,B/s,denied: no right\n"
                         "2026-03-01T10:15:02.000Z,2.000,node7,,4121,python,4130,loader-0,881.40,,thread.cpu,20,%,\n"
                         "2026-03-01T10:15:03.000Z,3.000,node7,,,,,,,,event.marker,,,epoch 2\n"));
}

TEST(Export, WideRowsLeaveCellsWithNoValueEmpty)
{
    EXPECT_EQ(exported(job(), {.wide = true, .semicolons = true}),
              R"(time;elapsed_s;dram.total device=all [B/s];"thread.cpu pid=4121 tid=4130 thread=""loader-0"" [%]"
2026-03-01T10:15:01.000Z;1,000;;10,5
2026-03-01T10:15:02.000Z;2,000;;20
2026-03-01T10:15:05.000Z;5,000;7;40
)");
}

TEST(Export, WideHeadingsEscapeNamesAndTellReusedPidsApart)
{
    EXPECT_THAT(exported(reusedPid(), {.wide = true}),
                HasSubstr(R"(,"process.cpu pid=4121 process=""a\""\\\x0a\xff"" started_s=880.12 [%]",)"
                          R"("process.cpu pid=4121 process=""b"" started_s=990.00 [%]")"));
}

TEST(Export, ATraceShowsRatesAndGapsOverTheSpansTheyCover)
{
    const std::string trace = exported(job(), {.format = ExportFormat::Trace});
    EXPECT_THAT(trace, HasSubstr(R"("name":"thread.cpu 4130 loader-0","ts":2000000,"args":{"%":40}})"));
    EXPECT_THAT(trace, HasSubstr(R"("name":"dram.total all: no value","ts":0,"args":{"reason":"denied: no right"}})"));
    EXPECT_THAT(trace, HasSubstr(R"("name":"dram.total all: no value","ts":1000000})"));
}

TEST(Export, ATraceIsABareArrayThatSaysWhereAndWhenAndHasNoCommandLine)
{
    auto frames = job();
    frames[0].processes[0].commandLine = "python train.py";
    const std::string trace = exported(frames, {.format = ExportFormat::Trace});
    EXPECT_THAT(trace, testing::StartsWith("[\n{\""));
    EXPECT_THAT(trace, EndsWith("}\n]\n"));
    EXPECT_THAT(trace, HasSubstr(R"("name":"Recording started","s":"p","ts":0,"args":{"host":"node7","start":"20)"));
    EXPECT_THAT(trace, testing::Not(HasSubstr("train.py")));
}

TEST(Export, ATraceEndsTheCountersOfATaskThatExits)
{
    auto frames = job();
    frames[0].series.push_back({2, &metric("process.memory.rss"), {.process = python}});
    frames[2].samples.push_back({2, 3s, 4096.0});
    frames.push_back({.time = 6s, .events = {{.kind = Event::Kind::Exit, .time = 5500ms, .process = python}}});
    const std::string trace = exported(frames, {.format = ExportFormat::Trace});
    EXPECT_THAT(trace, HasSubstr(R"("name":"thread.cpu 4130 loader-0","ts":5000000,"args":{"%":0}})"));
    EXPECT_THAT(trace, HasSubstr(R"("name":"process.memory.rss","ts":5500000,"args":{"B":0}})"));
    EXPECT_THAT(trace, testing::Not(HasSubstr(R"("args":{"B/s":0})")));
}

TEST(Export, ATraceEndsASeriesThatStopsButWritesNoValueForAGapOrASlowSeries)
{
    std::vector<Frame> frames{{.time = 1s,
                               .series = {{0, &metric("dram.total"), {"all"}},
                                          {1, &metric("process.gpu.memory"), {"GPU-a", python}},
                                          {2, &metric("process.memory.pss"), {.process = python}}}}};
    for (int second = 2; second <= 100; ++second) {
        Frame& frame = frames.emplace_back(Frame{.time = second * 1s});
        frame.samples.push_back({0, 1s, second < 10 ? Reading(7.0) : Reading(Gap{GapReason::Asleep, "", ""})});
        if (second <= 5 || second > 90) {
            frame.samples.push_back({1, 1s, 4096.0});
        }
        if (second % 40 == 2) {
            frame.samples.push_back({2, second == 2 ? 1s : 40s, 4096.0});
        }
    }
    const std::string trace = exported(frames, {.format = ExportFormat::Trace});
    EXPECT_THAT(trace, HasSubstr(R"("name":"process.gpu.memory GPU-a","ts":6000000,"args":{"B":0}})"));
    EXPECT_THAT(trace, HasSubstr(R"(GPU-a: no value","ts":5000000,"args":{"reason":"not recorded"}})"));
    EXPECT_THAT(trace, HasSubstr(R"(GPU-a: no value","ts":90000000})"));
    EXPECT_EQ(trace.find(":0}}"), trace.rfind(":0}}"));
}

TEST(Export, ATraceKeepsTwoProcessesWithOnePidApart)
{
    const std::string trace = exported(reusedPid(), {.format = ExportFormat::Trace});
    EXPECT_THAT(trace, HasSubstr(R"("pid":4121,"tid":4121,"name":"process.cpu","ts":0,)"));
    EXPECT_THAT(trace, HasSubstr(R"("pid":4194305,"tid":4194305,"name":"process.cpu","ts":1000000,)"));
}

TEST(Export, AGapIsAReadingButNoValue)
{
    StringSink sink;
    const ExportResult result = exportRecording(opening(job()), sink, {}, {}, [](double) {});
    EXPECT_EQ(result.readings, 5U);
    EXPECT_EQ(result.values, 4U);
}

TEST(Export, AStopEndsItAtOnce)
{
    StringSink sink;
    std::stop_source stop;
    const ExportResult result =
        exportRecording(opening(job()), sink, {}, stop.get_token(), [&stop](double) { stop.request_stop(); });
    EXPECT_FALSE(result.complete);
    EXPECT_EQ(result.readings, 2U);
}

TEST(Statistics, MeansAreWeightedBySpanAndLeaveOutGaps)
{
    Frames frames(job());
    const Statistics statistics = gatherStatistics(frames);
    EXPECT_EQ(statistics.times, (TimeRange{0s, 5s}));
    const SeriesStatistics& dram = statistics.series.at(0);
    EXPECT_EQ(dram.summary.count, 1U);
    EXPECT_EQ(dram.summary.minimum, 7);
    EXPECT_EQ(dram.gaps.at(0).duration, 1s);
    EXPECT_DOUBLE_EQ(statistics.series.at(1).summary.mean, (10.5 + 20 + 3 * 40) / 5);
}

} // namespace
} // namespace loadline::test

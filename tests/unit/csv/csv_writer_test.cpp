#include "core/formats/csv/csv_writer.h"
#include "core/model/text.h"
#include "tests/support/manual_clock.h"
#include "tests/support/string_sink.h"

#include <gtest/gtest.h>

namespace loadline::test {
namespace {

using namespace std::chrono_literals;

const TaskId python{4121, 880120ms};
const TaskId loader{4130, 881400ms};

std::string csvOf(const std::vector<Frame>& frames)
{
    StringSink sink;
    const auto writer = makeHostsCsvWriter({Recording{.host = "node7", .start = ManualClock().wall()}}, sink, {});
    for (const Frame& frame : frames) {
        writer->write(frame);
    }
    writer->finish();
    return sink.bytes;
}

TEST(CsvWriter, WritesTheDocumentedRows)
{
    const Frame first{
        .time = 250ms,
        .processes = {{.id = python, .name = "python"}},
        .threads = {{loader, python, "loader-0"}},
        .series = {{0, &metric("gpu.utilization"), {"GPU-5f3c"}},
                   {1, &metric("process.gpu.memory"), {"GPU-5f3c", python}},
                   {2, &metric("thread.cpu"), {"", python, loader}},
                   {3, &metric("cpu.utilization"), {.part = "cpu3"}},
                   {4, &metric("dram.total"), {"all"}}},
        .samples = {{0, 250ms, {93, Qualifier::LowerBound}},
                    {1, 250ms, 21474836480.0},
                    {2, 250ms, 31.52},
                    {3, 250ms, 12.5},
                    {4, 250ms, Gap{GapReason::Denied, "perf_event_paranoid is 3", "A remedy."}}},
    };
    const Frame second{
        .time = 500ms,
        .samples = {{2, 250ms, 0.05}},
        .events = {{Event::Kind::Marker, 310ms, python, {}, "epoch 2"}, {Event::Kind::Exit, 500ms, python}}};
    EXPECT_EQ(csvOf({first, second}),
              "time,elapsed_s,host,device,pid,process,tid,thread,started_s,part,metric,value,unit,note\n"
              "2026-03-01T10:15:00.250Z,0.250,node7,GPU-5f3c,,,,,,,gpu.utilization,93,%,lower-bound\n"
              "2026-03-01T10:15:00.250Z,0.250,node7,GPU-5f3c,4121,python,,,880.12,,process.gpu.memory,21474836480,B,\n"
              "2026-03-01T10:15:00.250Z,0.250,node7,,4121,python,4130,loader-0,881.40,,thread.cpu,31.52,%,\n"
              "2026-03-01T10:15:00.250Z,0.250,node7,,,,,,,cpu3,cpu.utilization,12.5,%,\n"
              "2026-03-01T10:15:00.250Z,0.250,node7,all,,,,,,,dram.total,,B/s,denied: perf_event_paranoid is 3\n"
              "2026-03-01T10:15:00.310Z,0.310,node7,,4121,python,,,880.12,,event.marker,,,epoch 2\n"
              "2026-03-01T10:15:00.500Z,0.500,node7,,4121,python,4130,loader-0,881.40,,thread.cpu,0.05,%,\n"
              "2026-03-01T10:15:00.500Z,0.500,node7,,4121,python,,,880.12,,event.exit,,,\n");
}

TEST(CsvWriter, AGapIsWrittenWhenItStartsOrChanges)
{
    const Gap late{GapReason::Late, "slow", {}};
    std::vector<Frame> frames;
    for (const Reading& reading : std::vector<Reading>{late, late, Gap{GapReason::Failed, "lost", {}}, 0.0, late}) {
        frames.push_back({.time = 1s * (frames.size() + 1), .samples = {{0, 1s, reading}}});
    }
    frames[0].series = {{0, &metric("gpu.utilization")}};
    const std::string text = csvOf(frames);
    std::string ends;
    for (const std::string_view line : split(text, '\n')) {
        ends.append(line.substr(line.rfind(',') + 1)) += '|';
    }
    EXPECT_EQ(ends, "note|late: slow|failed: lost||late: slow|");
}

TEST(CsvWriter, NamesStayTextAndFollowRenames)
{
    const std::vector<std::pair<std::string, std::string>> names{
        {"=1+1", "'=1+1"},          {"-x", "'-x"},      {"'q", "''q"}, {"\tt", "\"'\tt\""}, {"a;=1", "\"a;=1\""},
        {"a\"b\n", "\"a\"\"b\n\""}, {"\xff", "\uFFFD"},
    };
    std::vector<Frame> frames;
    frames.reserve(names.size());
    for (const auto& [name, cell] : names) {
        frames.push_back({.time = 1s * (frames.size() + 1),
                          .processes = {{.id = python, .name = name}},
                          .series = {{0, &metric("process.cpu"), {.process = python}}},
                          .samples = {{0, 1s, 1.0}}});
    }
    const std::string text = csvOf(frames);
    for (const auto& [name, cell] : names) {
        EXPECT_NE(text.find(",4121," + cell + ",,,880.12,"), std::string::npos) << cell;
    }
}

} // namespace
} // namespace loadline::test

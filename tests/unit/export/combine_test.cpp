#include "core/formats/combine.h"
#include "core/formats/export.h"
#include "core/model/error.h"
#include "tests/unit/capture/captures.h"

#include <gmock/gmock-matchers.h>
#include <gtest/gtest.h>

namespace loadline::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

const TaskId launcher{90, 1s};
const TaskId rank0{100, 2s};
const TaskId rank1{101, 2s};

/// A made-up capture that starts `delay` after the first, with a frame at every `tick`.
class Rank {
public:
    Rank(Nanoseconds delay, int ticks, Nanoseconds tick = 1s) : tick_(tick)
    {
        recording.host = "node7";
        recording.start = someRecording().start + delay;
        recording.logicalCpus = 8;
        for (int number = 1; number <= ticks; ++number) {
            frames.emplace_back().time = number * tick;
        }
    }

    /// The same reading in the frames before `end`.
    Rank& reads(MetricId id, const Subject& subject, const Reading& reading, std::size_t end = 1000)
    {
        SeriesInfo& info = frames.front().series.emplace_back();
        info.id = static_cast<SeriesId>(frames.front().series.size());
        info.metric = &metric(id);
        info.subject = subject;
        for (std::size_t number = 0; number < std::min(end, frames.size()); ++number) {
            frames[number].samples.push_back({info.id, tick_, reading});
        }
        return *this;
    }

    Rank& sees(TaskId process, bool watched)
    {
        frames.front().processes.push_back({process, launcher, "train", watched ? "train --fast" : "", watched});
        return *this;
    }

    Rank& tells(std::size_t frame, Event::Kind kind, TaskId process, Nanoseconds early = {})
    {
        frames[frame].events.push_back({.kind = kind, .time = frames[frame].time - early, .process = process});
        return *this;
    }

    HostRecording input() const
    {
        BlockList capture;
        const auto writer = makeWriter(recording, capture, {.format = ExportFormat::Capture});
        for (const Frame& frame : frames) {
            writer->write(frame);
        }
        writer->finish();
        return openHosts(std::make_shared<MemoryFile>(joined(capture.blocks)), "rank").front();
    }

    Recording recording;
    Frames frames;

private:
    Nanoseconds tick_;
};

Frames merge(const Rank& first, const Rank& second)
{
    const auto hosts = combine({second.input(), first.input()});
    EXPECT_EQ(hosts.size(), 1U);
    return readAll(*hosts.front().open({}));
}

/// "FROM-TO VALUE" in milliseconds, for each sample of a metric.
std::vector<std::string> samplesOf(const Frames& frames, MetricId id)
{
    std::vector<std::string> found;
    Directory directory;
    for (const Frame& frame : frames) {
        directory.update(frame);
        for (const Sample& sample : frame.samples) {
            if (directory.series(sample.series)->metric->id == id) {
                const auto value = sample.reading.value();
                found.push_back(std::to_string((frame.time - sample.span) / 1ms) + "-" +
                                std::to_string(frame.time / 1ms) + " " +
                                (value ? testing::PrintToString(*value) : "gap"));
            }
        }
    }
    return found;
}

std::vector<std::int64_t> millisecondsOf(const Frames& frames, Event::Kind kind)
{
    std::vector<std::int64_t> times;
    Nanoseconds previous{};
    for (const Frame& frame : frames) {
        for (const Event& event : frame.events) {
            EXPECT_TRUE((TimeRange{previous, frame.time}.contains(event.time)));
            if (event.kind == kind) {
                times.push_back(event.time / 1ms);
            }
        }
        previous = frame.time;
    }
    return times;
}

TEST(Combine, ASharedSeriesGoesOnWithTheRankThatRunsLongerAndCoversEachMomentOnce)
{
    const Frames frames =
        merge(Rank(0s, 2).reads("dram.total", {"all"}, 10.0), Rank(300ms, 3).reads("dram.total", {"all"}, 20.0));
    EXPECT_THAT(samplesOf(frames, "dram.total"),
                ElementsAre("0-1000 10", "1000-2000 10", "2000-2300 20", "2300-3300 20"));
    EXPECT_EQ(directoryOf(frames).series().size(), 1U);
}

TEST(Combine, ARankThatFallsSilentIsReplaced)
{
    const Frames frames =
        merge(Rank(0s, 5).reads("dram.total", {"all"}, 10.0, 1), Rank(600ms, 3).reads("dram.total", {"all"}, 20.0));
    EXPECT_THAT(samplesOf(frames, "dram.total"), ElementsAre("0-1000 10", "1600-2600 20", "2600-3600 20"));
}

TEST(Combine, AValueAndAWorkingSourceWinOverAGap)
{
    const Gap denied{GapReason::Denied, "no right", {}};
    Rank plain(0s, 3);
    plain.reads("dram.total", {"all"}, denied).frames[0].sources = {SourceStatus::from("dram", denied)};
    Rank privileged(300ms, 3);
    privileged.reads("dram.total", {"all"}, 20.0).frames[0].sources = {SourceStatus::working("dram", "8 channels")};
    const Frames frames = merge(plain, privileged);
    EXPECT_THAT(samplesOf(frames, "dram.total"),
                ElementsAre("0-1000 gap", "1000-1300 20", "1300-2300 20", "2300-3300 20"));
    EXPECT_EQ(directoryOf(frames).sources(), privileged.frames[0].sources);
}

TEST(Combine, TheShorterIntervalWinsWhileItLasts)
{
    const Frames frames =
        merge(Rank(0s, 2).reads("dram.total", {"all"}, 10.0), Rank(900ms, 2, 200ms).reads("dram.total", {"all"}, 20.0));
    EXPECT_THAT(samplesOf(frames, "dram.total"),
                ElementsAre("0-1000 10", "1000-1100 20", "1100-1300 20", "1300-2000 10"));
}

TEST(Combine, AProcessThatAnotherRankSeesOnTheGpuStaysWatchedAndExitsOnce)
{
    const Frames frames = merge(Rank(0s, 4)
                                    .sees(rank1, false)
                                    .reads("process.gpu.memory", {"GPU-1", rank1}, 5.0, 1)
                                    .tells(1, Event::Kind::Exit, rank1),
                                Rank(300ms, 2)
                                    .sees(rank1, true)
                                    .reads("process.cpu", {"", rank1}, 99.0)
                                    .tells(0, Event::Kind::Start, rank1, 900ms)
                                    .tells(1, Event::Kind::Exit, rank1));
    EXPECT_THAT(samplesOf(frames, "process.cpu"), ElementsAre("300-1300 99", "1300-2300 99"));
    EXPECT_THAT(millisecondsOf(frames, Event::Kind::Start), ElementsAre(400));
    EXPECT_THAT(millisecondsOf(frames, Event::Kind::Exit), ElementsAre(2300));
    const ProcessInfo expected{rank1, launcher, "train", "train --fast", true};
    EXPECT_EQ(directoryOf(frames).processes().at(rank1), expected);
}

TEST(Combine, ARankWithinARecordedTreeAddsNoTreeOfItsOwn)
{
    const Frames frames =
        merge(Rank(0s, 2).sees(launcher, true).sees(rank0, true).reads("tree.cpu", {"", launcher}, 200.0),
              Rank(300ms, 1).sees(rank0, true).reads("tree.cpu", {"", rank0}, 100.0));
    EXPECT_THAT(samplesOf(frames, "tree.cpu"), ElementsAre("0-1000 200", "1000-2000 200"));
}

TEST(Combine, OneRanksCpuLimitIsNotGivenAsThatOfAll)
{
    const auto limitWith = [](double each) {
        return samplesOf(
            merge(Rank(0s, 2).sees(rank0, true).reads("watched.cpu.limit", {}, each), Rank(300ms, 2).sees(rank1, true)),
            "watched.cpu.limit");
    };
    EXPECT_THAT(limitWith(200), ElementsAre("0-1000 200", "1000-2000 gap"));
    EXPECT_THAT(limitWith(800), ElementsAre("0-1000 800", "1000-2000 800"));
}

TEST(Combine, WhatEveryRankTellsOfCountsOnceButARepeatStays)
{
    constexpr auto oom = Event::Kind::OutOfMemory;
    const Frames frames = merge(Rank(0s, 3).tells(0, oom, {}).tells(1, oom, {}),
                                Rank(300ms, 3).tells(0, oom, {}).tells(1, oom, {}).tells(2, oom, {}));
    EXPECT_THAT(millisecondsOf(frames, oom), ElementsAre(1000, 2000, 3300));
}

TEST(Combine, ACheckpointKeepsItsMoment)
{
    const Frames frames =
        merge(Rank(0s, 3).reads("cpu.utilization", {}, 1.0), Rank(500ms, 1)
                                                                 .sees(rank1, true)
                                                                 .reads("probe.checkpoint.time", {"", rank1}, 0.25)
                                                                 .tells(0, Event::Kind::Marker, rank1, 750ms));
    EXPECT_THAT(millisecondsOf(frames, Event::Kind::Marker), ElementsAre(750));
    EXPECT_THAT(samplesOf(frames, "probe.checkpoint.time"), ElementsAre("500-1500 0.75"));
}

TEST(Combine, GpusThatEachRankCallsZeroGetNumbersOfTheirOwn)
{
    Rank first(0s, 1);
    Rank second(1ms, 1);
    first.frames[0].devices.emplace_back().id = "GPU-a";
    second.frames[0].devices.emplace_back().id = "GPU-b";
    const Directory directory = directoryOf(merge(first, second));
    EXPECT_EQ(directory.devices().at("GPU-a").index, 0);
    EXPECT_EQ(directory.devices().at("GPU-b").index, 1);
}

TEST(Combine, ARecordingAndItsCopyHaveTheReadingsAndEventsOfOne)
{
    const auto count = [](const Frames& frames) {
        std::tuple<std::size_t, std::size_t, Nanoseconds> sums;
        for (const Frame& frame : frames) {
            std::get<0>(sums) += frame.events.size();
            std::get<1>(sums) += frame.samples.size();
            for (const Sample& sample : frame.samples) {
                std::get<2>(sums) += sample.span;
            }
        }
        return sums;
    };
    for (unsigned seed = 0; seed < 5; ++seed) {
        Rank rank(0s, 0);
        rank.frames = eventfulFrames(seed, 400, 1s);
        EXPECT_EQ(count(merge(rank, rank)), count(rank.frames)) << "seed " << seed;
    }
}

TEST(Combine, HostsComeInNaturalOrderOnOneOrigin)
{
    Rank late(90s, 2);
    late.reads("cpu.utilization", {}, 1.0).recording.host = "node10";
    const auto hosts = combine({late.input(), Rank(0s, 1).input()});
    ASSERT_EQ(hosts.size(), 2U);
    EXPECT_EQ(hosts[1].recording.host, "node10");
    EXPECT_EQ(hosts[1].recording.start, someRecording().start);
    EXPECT_THAT(samplesOf(readAll(*hosts[1].open(91500ms)), "cpu.utilization"), ElementsAre("91000-92000 1"));
    BlockList output;
    EXPECT_THROW(exportHosts({hosts[0].open, hosts[1].open}, output, {.format = ExportFormat::Capture}), Failure);
}

TEST(Combine, TwoMachinesOfOneNameStayApart)
{
    Rank smaller(1s, 1);
    smaller.recording.logicalCpus = 4;
    const auto hosts = combine({smaller.input(), Rank(0s, 1).input(), Rank(2s, 1).input()});
    ASSERT_EQ(hosts.size(), 2U);
    EXPECT_EQ(hosts[0].recording.host, "node7");
    EXPECT_EQ(hosts[0].files.size(), 2U);
    EXPECT_EQ(hosts[1].recording.host, "node7 (2)");
    EXPECT_EQ(hosts[1].recording.logicalCpus, 4);
}

TEST(Combine, EqualPidsOfTwoNamespacesStayApart)
{
    const auto rank = [](Nanoseconds delay, std::int64_t scope) {
        Rank made(delay, 1);
        made.recording.taskScope = scope;
        return made.sees(rank0, true).input();
    };
    // The first capture does not say where it was made, and goes with the next.
    const auto hosts = combine({rank(0s, 0), rank(1s, 11), rank(2s, -22), rank(3s, 11)});
    ASSERT_EQ(hosts.size(), 2U);
    EXPECT_EQ(hosts[0].files.size(), 3U);
    EXPECT_EQ(hosts[1].recording.host, "node7 (2)");
    EXPECT_EQ(hosts[1].recording.taskScope, -22);
}

TEST(Combine, AnExportTellsHostsOfOneNameApart)
{
    const HostRecording one = Rank(0s, 1).reads("cpu.utilization", {}, 11.0).input();
    const HostRecording other = Rank(0s, 1).reads("cpu.utilization", {}, 22.0).input();
    BlockList output;
    exportHosts({one.open, other.open}, output, {});
    EXPECT_THAT(joined(output.blocks), HasSubstr(",node7,,,,,,,,cpu.utilization,11,"));
    EXPECT_THAT(joined(output.blocks), HasSubstr(",node7 (2),,,,,,,,cpu.utilization,22,"));
}

} // namespace
} // namespace loadline::test

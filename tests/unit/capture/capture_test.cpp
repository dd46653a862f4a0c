#include "core/formats/capture/capture_writer.h"
#include "core/model/foreign_metrics.h"
#include "core/platform/files/input_file.h"
#include "tests/support/scratch_tree.h"
#include "tests/unit/capture/captures.h"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <random>
#include <thread>

#include <gtest/gtest.h>
#include <sys/stat.h>

namespace loadline::test {
namespace {

using namespace std::chrono_literals;
using capture::BlockKind;

std::size_t indexOfFirst(const std::vector<std::string>& blocks, BlockKind kind)
{
    return std::ranges::find(blocks, kind, [](const auto& block) { return headerOf(block).kind; }) - blocks.begin();
}

std::vector<Event> eventsOf(const Frames& frames)
{
    Frame all;
    for (const Frame& frame : frames) {
        all.mergeChanges(frame);
    }
    return all.events;
}

TEST(Capture, TakesAtMostTwoAndAHalfBytesForANoisyReading)
{
    std::mt19937 random(1);
    std::normal_distribution<double> noise(0, 5);
    const Frames frames = steadyFrames(500, 250ms, 200, [&](int, SeriesId series) {
        return std::round((20 + series * 0.3 + noise(random)) * 100) / 100;
    });
    EXPECT_LE(captureOf(frames).size(), 2.5 * 500 * 200);
}

TEST(Capture, KeepsPartsOfGpusSharedPoolsAndDeviceEvents)
{
    const Frame written{.time = 1s,
                        .devices = {{.id = "A", .sharedMemory = true}, {.id = "MIG-1", .parent = "A"}},
                        .events = {{.kind = Event::Kind::Device, .time = 1s, .text = "Xid 79", .device = "A"}}};
    const FramePtr read = readerOf(captureOf({written})).next();
    ASSERT_TRUE(read);
    EXPECT_EQ(*read, written);
}

TEST(Capture, NoReadingWaitsTwoSecondsToBeWrittenAtAnyInterval)
{
    for (const Nanoseconds interval : std::vector<Nanoseconds>{10ms, 250ms, 700ms, 1s, 5s, 1h}) {
        BlockList output;
        const auto writer = makeCaptureWriter(someRecording(), output);
        for (const Frame& frame : steadyFrames(400, interval, 1, [](int, SeriesId) { return 1; })) {
            writer->write(frame);
            const Nanoseconds written = headerOf(output.blocks.back()).until;
            ASSERT_TRUE(written == frame.time || frame.time + interval - written < 2s) << toSeconds(interval);
        }
    }
}

TEST(Capture, ADamagedOrCutBlockCostsOnlyItsOwnSamples)
{
    const Frames frames = eventfulFrames(3, 260, 400ms);
    const std::vector<std::string> intact = blocksOf(frames);
    const std::size_t summary = indexOfFirst(intact, BlockKind::Summary);
    // The start, where all is declared, and the blocks around the end of a period.
    for (const std::size_t index : {0UL, 1UL, 2UL, 3UL, summary - 1, summary, summary + 1, summary + 2}) {
        const capture::BlockHeader lost = headerOf(intact[index]);
        Frames expected = withoutChanges(frames);
        std::erase_if(expected, [&](const Frame& frame) {
            return lost.kind == BlockKind::Frames && lost.after < frame.time && frame.time <= lost.until;
        });
        const std::vector<std::function<void(std::string&)>> harms{
            [](std::string& block) { block[4] = 9; }, [](std::string& block) { block[block.size() - 9] ^= 1; },
            [](std::string& block) { block.resize(block.size() / 2); }};
        for (const auto& harm : harms) {
            SCOPED_TRACE(index);
            std::vector<std::string> blocks = intact;
            harm(blocks[index]);
            CaptureReader reader = readerOf(joined(blocks));
            const Frames read = readAll(reader);
            EXPECT_TRUE(withoutChanges(read) == expected);
            EXPECT_TRUE(directoryOf(read).series() == directoryOf(frames).series());
            EXPECT_TRUE(eventsOf(read) == eventsOf(frames));
            EXPECT_EQ(reader.warnings().at(0), "run.loadline: skipped " + std::to_string(blocks[index].size()) +
                                                   " damaged bytes at offset " +
                                                   std::to_string(joined(std::span(blocks).first(index)).size()));
        }
    }
}

TEST(Capture, SaysWhichTimeWasLostAndRecoversFromALongerLoss)
{
    const Frames frames = steadyFrames(300, 1s, 2, [](int, SeriesId) { return 1; });
    std::vector<std::string> blocks = blocksOf(frames);
    blocks.erase(blocks.begin() + 2, blocks.begin() + 5);
    CaptureReader reader = readerOf(joined(blocks));
    const Frames read = readAll(reader);
    EXPECT_EQ(reader.warnings(),
              std::vector<std::string>{"run.loadline: the readings from 0.000 s to 3.000 s are lost"});
    EXPECT_EQ(read.back(), frames.back());
    EXPECT_EQ(directoryOf(read).series().size(), 2U);
}

TEST(Capture, AGrowingFileCanBeFollowed)
{
    const Frames frames = eventfulFrames(4, 300, 250ms);
    const std::string whole = captureOf(frames);
    auto file = std::make_unique<MemoryFile>(whole.substr(0, 200));
    std::string& bytes = file->bytes;
    CaptureReader reader(std::move(file), "run.loadline");
    Frames read;
    while (bytes.size() < whole.size()) {
        EXPECT_FALSE(reader.finished());
        bytes = whole.substr(0, bytes.size() + 61);
        std::ranges::copy(readAll(reader), std::back_inserter(read));
    }
    EXPECT_TRUE(read == frames);
    EXPECT_TRUE(reader.finished());
    EXPECT_TRUE(reader.warnings().empty());
    EXPECT_EQ(reader.progress(), 1);
}

TEST(Capture, TheSameBytesCanBeReadFromAPipe)
{
    const Frames frames = eventfulFrames(5, 2000, 250ms);
    std::vector<std::string> blocks = blocksOf(frames);
    blocks[indexOfFirst(blocks, BlockKind::Summary)].resize(50);
    const ScratchTree tree;
    ASSERT_EQ(mkfifo(tree.path("/pipe").c_str(), S_IRWXU), 0);
    const std::jthread writer([&] { std::ofstream(tree.path("/pipe")) << joined(blocks); });
    CaptureReader reader(std::make_unique<InputFile>(tree.path("/pipe")), "pipe");
    EXPECT_FALSE(reader.nextDigest());
    EXPECT_TRUE(readAll(reader) == frames);
    EXPECT_EQ(reader.warnings().size(), 1U);
}

TEST(Capture, ReadingFromATimeOnLeavesMostOfTheFileUnread)
{
    const Frames frames = steadyFrames(30'000, 1s, 2, [](int frame, SeriesId) { return frame % 97; });
    auto file = std::make_unique<MemoryFile>(captureOf(frames));
    const MemoryFile& counted = *file;
    CaptureReader reader(std::move(file), "run.loadline");
    reader.seek(25'000s);
    const FramePtr first = reader.next();
    EXPECT_EQ(first->time, 25'000s);
    EXPECT_EQ(first->samples, frames[24'999].samples);
    EXPECT_EQ(first->series, frames[0].series);
    EXPECT_LT(counted.bytesRead, counted.bytes.size() / 4);
}

TEST(Capture, TheDigestOfAnUnknownMetricKeepsASmallValueBesideAHugeOne)
{
    ForeignMetrics newer;
    newer.describe({.id = "rail.charge", .unit = "C"});
    const Frames frames{
        {.time = 100ms, .series = {{0, newer.find("rail.charge"), {}, "sysfs"}}, .samples = {{0, 100ms, -1e-7}}},
        {.time = 200ms, .samples = {{0, 100ms, 3e16}}},
        {.time = 300ms, .samples = {{0, 100ms, 0.0004}}}};
    const SeriesDigest digest = readerOf(captureOf(frames)).nextDigest()->series.at(0);
    EXPECT_EQ(digest.summary.minimum, -1e-7);
    EXPECT_EQ(digest.summary.maximum, 3e16);
    EXPECT_EQ(digest.last.reading.value(), 0.0004);
}

TEST(Capture, DigestsMakeUpForALostSummaryAndLeaveTheUnfinishedEndToFrames)
{
    const Frames frames = eventfulFrames(6, 800, 1s);
    std::vector<std::string> blocks = blocksOf(frames);
    blocks[indexOfFirst(blocks, BlockKind::Summary)][60] ^= 1;
    blocks.resize(blocks.size() - 2);
    CaptureReader reader = readerOf(joined(blocks));
    std::size_t digested = 0;
    while (const auto digest = reader.nextDigest()) {
        EXPECT_EQ(digest->times.from, frames.at(digested).time);
        EXPECT_TRUE(agree(digest->series.at(0).summary, plainScan(frames, 0, digest->times)));
        digested += 240;
    }
    EXPECT_EQ(digested, 720U);
    EXPECT_TRUE(readAll(reader) == Frames(frames.begin() + 720, frames.end()));
    EXPECT_EQ(reader.warnings().size(), 1U);
}

} // namespace
} // namespace loadline::test

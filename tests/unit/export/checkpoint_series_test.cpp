// The release at 215f813 wrote released-checkpoints.loadline, and exports released-checkpoints.csv from it. The
// recorded program made two checkpoints before the recording, and five during it.

#include "core/analysis/phases.h"
#include "core/analysis/statistics.h"
#include "core/formats/export_excerpt.h"
#include "core/formats/open_recording.h"
#include "core/history/history.h"
#include "core/remote/frame_codec.h"
#include "tests/unit/capture/captures.h"

#include <fmt/format.h>
#include <gmock/gmock-matchers.h>
#include <gtest/gtest.h>

#include <fstream>
#include <sstream>

namespace loadline::test {
namespace {

using namespace std::chrono_literals;

class CheckpointSeries : public testing::Test {
protected:
    using Lines = std::vector<std::string>;

    static std::string released(std::string_view ending)
    {
        std::ostringstream bytes;
        bytes << std::ifstream(LOADLINE_RELEASED_CHECKPOINTS + std::string(ending), std::ios::binary).rdbuf();
        return bytes.str();
    }

    static OpenFrames opened(std::string bytes)
    {
        return openHosts(std::make_shared<MemoryFile>(std::move(bytes)), "file").front().open;
    }

    static std::string exported(std::string bytes, const ExportOptions& options = {})
    {
        BlockList output;
        exportRecording(opened(std::move(bytes)), output, options);
        return joined(output.blocks);
    }

    static Frames framesIn(std::string bytes) { return readAll(*opened(std::move(bytes))({})); }

    /// "LABEL MICROSECONDS OPERATIONS SYNCS"
    static Lines checkpointsIn(const Frames& frames)
    {
        Lines lines;
        for (const Frame& frame : frames) {
            for (const Event& event : frame.events) {
                if (const auto& made = event.checkpoint) {
                    lines.push_back(fmt::format("{} {} {} {}", event.text, made->time / 1us, *made->operations.value(),
                                                *made->syncs.value()));
                }
            }
        }
        return lines;
    }

    /// Ticks of a second, each with a checkpoint after every `step`. The first lies on the tick before.
    static Frames probed(int ticks, Nanoseconds step)
    {
        constexpr TaskId process{7, 100ms};
        Frames frames = steadyFrames(ticks, 1s, 1, [](int, SeriesId) { return 1.0; });
        frames.front().processes = {{.id = process, .name = "job", .watched = true}};
        double count = 0;
        for (Frame& frame : frames) {
            const TimeRange tick{frame.time - 1s, frame.time};
            for (Nanoseconds time = tick.from; time < tick.to; time += step) {
                ++count;
                frame.events.push_back(
                    {.time = time,
                     .process = process,
                     .text = fmt::format("{}", count),
                     .checkpoint = Checkpoint{time, tick, count, Reading(2, Qualifier::Approximate)}});
            }
        }
        return frames;
    }

    static std::string written(const Frames& frames, ExportFormat format)
    {
        BlockList output;
        const auto writer = makeWriter(someRecording(), output, {.format = format});
        for (const Frame& frame : frames) {
            writer->write(frame);
        }
        writer->finish();
        return joined(output.blocks);
    }

    const Lines releasedCheckpoints{"load -489218 0 0",    "warm -385106 11 0",   "step 0 915422 22 1",
                                    "step 1 1065844 23 2", "step 2 1216274 25 3", "step 3 1366721 28 4",
                                    "step 4 1517138 32 5"};
};

TEST_F(CheckpointSeries, ReleasedFilesGiveAttributesInPlaceOfSamples)
{
    for (const char* ending : {".loadline", ".csv"}) {
        const Frames frames = framesIn(released(ending));
        EXPECT_EQ(checkpointsIn(frames), releasedCheckpoints);
        const Directory directory = directoryOf(frames);
        for (const Frame& frame : frames) {
            for (const Sample& sample : frame.samples) {
                EXPECT_NE(directory.series(sample.series)->metric->scope, Metric::Scope::Checkpoint);
            }
        }
    }
}

TEST_F(CheckpointSeries, ReleasedFilesExportTheSameRows)
{
    const std::string rows = released(".csv");
    EXPECT_EQ(exported(released(".loadline")), rows);
    EXPECT_EQ(exported(rows), rows);
    EXPECT_EQ(exported(exported(rows, {.format = ExportFormat::Capture})), rows);
    const std::string wide = exported(rows, {.wide = true});
    EXPECT_THAT(wide, testing::HasSubstr("part=1 [s]"));
    EXPECT_EQ(exported(wide, {.wide = true}), wide);
}

TEST_F(CheckpointSeries, AReleasedCaptureGivesTheSamePhases)
{
    const Frames frames = framesIn(released(".loadline"));
    History history(someRecording());
    for (const Frame& frame : frames) {
        history.append(std::make_shared<const Frame>(frame));
    }
    Lines lines;
    for (const Phase& phase : phasesOf(*history.snapshot(), TimeRange::everything())) {
        EXPECT_EQ(phase.figures.at(1).qualifier(), Qualifier::None);
        lines.push_back(fmt::format("{} {} {}", phase.name, phase.range.from / 1us, *phase.figures.at(1).value()));
    }
    EXPECT_EQ(lines, (Lines{"load → warm -489218 11", "warm → step 0 -385106 11", "step 0 → step 1 915422 1",
                            "step 1 → step 2 1065844 2", "step 2 → step 3 1216274 3", "step 3 → step 4 1366721 4",
                            "step 4 → end 1517138 0"}));
}

TEST_F(CheckpointSeries, AReportStillListsThem)
{
    const auto firstOfEachTick = [](TimeRange range) {
        Excerpt excerpt(opened(released(".loadline")), {.range = range}, {});
        for (const SeriesStatistics& entry : gatherStatistics(excerpt).series) {
            if (entry.series.metric->id == "probe.checkpoint.operations" && entry.series.subject.part == "0") {
                return fmt::format("{} from {} to {}", entry.summary.count, entry.summary.minimum,
                                   entry.summary.maximum);
            }
        }
        return std::string();
    };
    EXPECT_EQ(firstOfEachTick(TimeRange::everything()), "5 from 0 to 32");
    EXPECT_EQ(firstOfEachTick({1100ms, 2s}), "3 from 23 to 32");
}

TEST_F(CheckpointSeries, APatternOrARangeAppliesToTheirRows)
{
    const auto isTotal = [](const SeriesInfo& series) { return series.metric->id == "probe.operations.total"; };
    EXPECT_THAT(exported(released(".loadline"), {.chosen = isTotal}),
                testing::Not(testing::HasSubstr("probe.checkpoint.")));

    // The range starts between the two markers of one tick.
    const std::string part = exported(released(".loadline"), {.range = {1100ms, 2s}});
    EXPECT_EQ(checkpointsIn(framesIn(part)), Lines(releasedCheckpoints.begin() + 4, releasedCheckpoints.end()));
    EXPECT_EQ(exported(part), part);
}

TEST_F(CheckpointSeries, CapturesAndAgentsCarryThemUnchanged)
{
    const Frames frames = probed(5, 400ms);
    const Frames read = framesIn(captureOf(frames));
    remote::FrameEncoder encoder;
    remote::FrameDecoder decoder;
    ASSERT_EQ(read.size(), frames.size());
    for (std::size_t index = 0; index < frames.size(); ++index) {
        for (const Frame& copy : {read[index], decoder.decode(encoder.encode(frames[index]))}) {
            EXPECT_TRUE(copy.events == frames[index].events);
            EXPECT_TRUE(copy.samples == frames[index].samples);
        }
    }
}

TEST_F(CheckpointSeries, AMarkerThatACsvPutsInTheTickBeforeFindsItsSamples)
{
    const Frames frames = probed(10, 2ms);
    const std::string rows = written(frames, ExportFormat::Csv);
    EXPECT_TRUE(checkpointsIn(framesIn(rows)) == checkpointsIn(frames));
    EXPECT_TRUE(exported(rows) == rows);
}

TEST_F(CheckpointSeries, AMarkerWithoutSamplesHoldsNothingBackForGood)
{
    Frames frames = probed(3000, 1s);
    frames.front().events.front().checkpoint.reset();
    std::for_each(frames.begin() + 1, frames.end() - 1, [](Frame& frame) { frame.events.clear(); });
    CaptureReader reader = readerOf(captureOf(frames));
    ASSERT_NE(reader.next(), nullptr);
    EXPECT_LT(reader.progress(), 0.5);
    EXPECT_EQ(checkpointsIn(readAll(reader)), Lines{"3000 2999000000 3000 2"});
}

TEST_F(CheckpointSeries, ASummaryTellsACheckpointThatIsAloneInIt)
{
    Frames frames = probed(10, 1s);
    for (Frame& frame : frames) {
        std::erase_if(frame.events, [](const Event& event) { return event.text != "4"; });
    }
    EXPECT_TRUE(readerOf(captureOf(frames)).nextDigest()->changes.events == frames.at(3).events);
}

} // namespace
} // namespace loadline::test

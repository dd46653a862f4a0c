#include "core/formats/capture/capture_writer.h"
#include "core/formats/capture/records.h"
#include "core/formats/capture/wire.h"
#include "core/model/error.h"
#include "core/platform/files/input_file.h"
#include "tests/support/scratch_tree.h"
#include "tests/unit/capture/captures.h"

#include <gtest/gtest.h>

namespace loadline::test {
namespace {

using namespace std::chrono_literals;
using namespace std::string_literals;
using namespace capture;

std::string refusal(const std::function<CaptureReader()>& open)
{
    try {
        CaptureReader reader = open();
        readAll(reader);
    } catch (const Failure& failure) {
        return failure.what();
    }
    return "accepted";
}

std::string refusal(const std::string& bytes)
{
    return refusal([&] { return readerOf(bytes); });
}

std::string startOfCapture()
{
    return blocksOf({}).at(0);
}

/// A block with one frame, at 1 s, and the given fields besides.
std::string frameBlock(RecordWriter fields)
{
    std::string times;
    putVarint(times, zigzag(1'000'001));
    return Compressor().makeBlock(BlockKind::Frames, beforeFirstFrame, 1s, fields.text(2, times).bytes());
}

RecordWriter withChanges(const RecordWriter& changes)
{
    return RecordWriter().record(3, RecordWriter().record(2, changes));
}

TEST(CaptureFormat, AVersion1FileStillOpens)
{
    CaptureReader reader(std::make_unique<InputFile>(LOADLINE_VERSION_1_CAPTURE), "version-1.loadline");
    const TaskId process{4121, 880'120ms};
    const TaskId thread{4130, 881'400ms};
    const Frames expected{
        {.time = 250ms,
         .sources = {{"dram", GapReason::Denied, "perf_event_paranoid is 3", "Lower it.", true}},
         .devices = {{"GPU-5f3c", "H100", "nvidia 550.54.14", "0000:03:00.0", 1, true}},
         .processes = {{process, {1, 0ms}, "python", "python train.py", true}},
         .threads = {{thread, process, "loader-0"}},
         .series = {{0, &metric("dram.total"), {.device = "all"}, "uncore"},
                    {2, &metric("thread.cpu"), {.process = process, .thread = thread}, "schedstat"}},
         .samples = {{0, 250ms, Gap{GapReason::Denied, "perf_event_paranoid is 3", "Lower it."}}, {2, 250ms, 31.52}}},
        {.time = 500ms, .samples = {{2, 250ms, 99.99}}},
        {.time = 751ms,
         .samples = {{0, 501ms, Reading(142e9, Qualifier::Unreliable)}, {2, 251ms, 0.01}},
         .events = {{Event::Kind::Marker, 510ms, process, {}, "epoch 2"},
                    {Event::Kind::Exit, 751ms, process, thread, {}}}}};
    EXPECT_EQ(reader.recording(), someRecording());
    EXPECT_TRUE(readAll(reader) == expected);
    EXPECT_TRUE(reader.finished());

    reader.seek(0s);
    EXPECT_EQ(readAll(reader).size(), 3U);
    CaptureReader again(std::make_unique<InputFile>(LOADLINE_VERSION_1_CAPTURE), "version-1.loadline");
    EXPECT_TRUE(agree(again.nextDigest()->series.at(1).summary, plainScan(expected, 2, TimeRange::everything())));
}

TEST(CaptureFormat, KeepsTheTopology)
{
    Recording recording = someRecording();
    recording.topology = {.cores = 8, .packages = 2, .numaNodes = 4};
    BlockList output;
    makeCaptureWriter(recording, output)->finish();
    EXPECT_EQ(readerOf(joined(output.blocks)).recording(), recording);
}

TEST(CaptureFormat, SkipsUnknownBlocksRecordsFieldsEventsAndMetrics)
{
    RecordWriter changes;
    changes.record(6, RecordWriter().text(2, "gpu.future"));
    changes.record(6, RecordWriter().number(1, 1).text(2, "cpu.utilization").text(15, "new").number(900, 1));
    changes.record(7, RecordWriter().number(1, 50));
    changes.text(99, "a new kind of record");
    RecordWriter fields = withChanges(changes).text(77, "a new field");
    // Two series, the second with 3 decimals where the catalogue has 2. Each has one value, of 5 and 50 steps.
    fields.text(5, "\0\0"s).text(6, "\0\3"s).text(7, "\1\1\1\1").text(8, "\1\1").text(9, "\x0a\x64").text(10, "\0\0"s);
    const std::string unknownBlock = Compressor().makeBlock(BlockKind{200}, beforeFirstFrame, beforeFirstFrame, "new");

    CaptureReader reader = readerOf(startOfCapture() + unknownBlock + frameBlock(fields));
    const Frames expected{
        {.time = 1s, .series = {{1, &metric("cpu.utilization"), {}, {}}}, .samples = {{1, 1s, 0.05}}}};
    EXPECT_TRUE(readAll(reader) == expected);
    EXPECT_EQ(reader.warnings(), std::vector<std::string>{
                                     "run.loadline: skipped the metric gpu.future, which this Loadline does not know"});
}

RecordWriter withDescribedSeries(const std::vector<RecordWriter>& descriptions)
{
    RecordWriter changes;
    std::int64_t series = 0;
    for (const RecordWriter& description : descriptions) {
        changes.record(1, description);
        changes.record(6, RecordWriter().number(1, series++).text(2, Record(description.bytes()).bytes(1)));
    }
    return withChanges(changes);
}

TEST(CaptureFormat, AMetricWithDecimalsOutOfRangeCostsOnlyItself)
{
    for (const int decimals : {-1, 19}) {
        RecordWriter odd;
        odd.text(1, "gpu.odd").text(3, "V").number(5, decimals);
        RecordWriter known;
        known.text(1, "cpu.utilization");
        RecordWriter fields = withDescribedSeries({odd, known});
        // The second series has one value, of 5 steps.
        fields.text(5, "\1"s).text(6, "\0"s).text(7, "\1\1").text(8, "\1").text(9, "\x0a").text(10, "\0"s);
        CaptureReader reader = readerOf(startOfCapture() + frameBlock(fields));
        EXPECT_EQ(readAll(reader).at(0).samples.at(0).reading, Reading(5.0));
        EXPECT_EQ(reader.warnings().size(), 1U);
    }
}

TEST(CaptureFormat, AMetricOfANewerLoadlineIsReadAndWrittenByItsOwnDescription)
{
    RecordWriter voltage;
    voltage.text(1, "gpu.voltage").text(2, "core\x1b").text(3, "V").number(4, 1).number(5, 9).number(6, 1'500'000'000);
    voltage.text(7, "gpu-power").text(8, "Core voltage.").number(9, 1).number(10, 3).number(11, 1);
    RecordWriter draw;
    draw.text(1, "gpu.power.memory").text(3, "W").number(4, 70).text(7, "gpu-power").number(9, 70).number(10, 70);
    RecordWriter fields = withDescribedSeries({voltage, draw});
    // The first series has one value, of 5 steps.
    fields.text(5, "\0"s).text(6, "\x09").text(7, "\1\1").text(8, "\1").text(9, "\x0a").text(10, "\0"s);

    CaptureReader reader = readerOf(startOfCapture() + frameBlock(fields));
    const Frames frames = readAll(reader);
    EXPECT_TRUE(reader.warnings().empty());
    ASSERT_EQ(frames.at(0).series.size(), 2U);
    EXPECT_EQ(frames[0].samples.at(0).reading, Reading(5e-9));

    const Metric& first = *frames[0].series[0].metric;
    EXPECT_EQ(&metric(first.id), &first);
    EXPECT_EQ(first.id.text(), "gpu.voltage");
    EXPECT_EQ(first.label, "core\\x1b");
    EXPECT_EQ(first.meaning, "Core voltage.");
    EXPECT_EQ(formatValue(1.25, first.unit), "1.25 V");
    EXPECT_EQ(first.maximum, 1.5);
    EXPECT_EQ(first.kind, Metric::Kind::Level);
    EXPECT_EQ(first.role, Metric::Role::Limit);
    EXPECT_EQ(first.scope, Metric::Scope::Gpu);
    EXPECT_EQ(first.aggregation, Metric::Aggregation::Sum);
    EXPECT_EQ(first.track, nullptr); // That track is in watts.

    const Metric& second = *frames[0].series[1].metric;
    EXPECT_EQ(second.unit, Unit::Watts);
    EXPECT_EQ(second.label, "gpu.power.memory");
    EXPECT_EQ(second.track, metric("gpu.power").track);
    EXPECT_EQ(second.kind, Metric::Kind::Level);
    EXPECT_EQ(second.role, Metric::Role::Detail);
    EXPECT_EQ(second.scope, Metric::Scope::Machine);

    CaptureReader copy = readerOf(joined(blocksOf(frames)));
    EXPECT_TRUE(readAll(copy) == frames);
}

TEST(CaptureFormat, ADescriptionNeitherReplacesTheCataloguesNorBringsInTextThatACsvCannotHold)
{
    const auto described = [](std::string_view id, std::string_view unit) {
        return RecordWriter().text(1, id).text(3, unit);
    };
    const RecordWriter fields = withDescribedSeries(
        {described("gpu.power", "V"), described("=a.b", "V"), described("a.b c", "V"), described("event.new", "V"),
         described("a." + std::string(99, 'b'), "V"), described("", "V"), described("unit.formula", "=1"),
         described("unit.cells", "a,b"), described("unit.control", "\x1b"), described("unit.none", "")});
    CaptureReader reader = readerOf(startOfCapture() + frameBlock(fields));
    EXPECT_EQ(readAll(reader).at(0).series, (std::vector<SeriesInfo>{{0, &metric("gpu.power"), {}, {}}}));
    EXPECT_EQ(reader.warnings().size(), 9U);
}

TEST(CaptureFormat, OneFileBringsInAHundredMetricsAtMost)
{
    std::vector<RecordWriter> descriptions(500);
    for (std::size_t index = 0; index < descriptions.size(); ++index) {
        descriptions[index].text(1, "many." + std::to_string(index)).text(3, "1");
    }
    CaptureReader reader = readerOf(startOfCapture() + frameBlock(withDescribedSeries(descriptions)));
    EXPECT_EQ(readAll(reader).at(0).series.size(), 100U);
    EXPECT_EQ(reader.warnings().size(), 100U);
}

TEST(CaptureFormat, TheStoredWordsOfAGapTellThatItsSourceWasSwitchedOff)
{
    const auto gapOf = [](std::int64_t reason, std::string_view detail) {
        return *decodeNote(RecordWriter().number(1, reason).text(2, detail).bytes()).gap();
    };
    EXPECT_TRUE(gapOf(1, "switched off").switchedOff);
    EXPECT_FALSE(gapOf(1, "there is no driver").switchedOff);
    EXPECT_FALSE(gapOf(4, "switched off").switchedOff);
}

TEST(CaptureFormat, ABlockThatBreaksTheFormatIsSkipped)
{
    const std::string runPastTheEnd = frameBlock(RecordWriter().text(5, "\1").text(6, "\1").text(7, "\1\2"));
    CaptureReader reader = readerOf(startOfCapture() + runPastTheEnd + frameBlock({}));
    EXPECT_TRUE(readAll(reader) == Frames{{.time = 1s}});
    EXPECT_EQ(reader.warnings().size(), 1U);
}

TEST(CaptureFormat, NamesAVersionThatIsTooNew)
{
    EXPECT_EQ(refusal(encodeHeader({.version = 7})),
              "run.loadline is a capture of version 7, and this Loadline reads up to version 1");
}

TEST(CaptureFormat, RefusesWhatIsNoCapture)
{
    const ScratchTree tree;
    EXPECT_EQ(refusal(""), "run.loadline is empty");
    EXPECT_EQ(refusal("time,value\n"), "run.loadline is not a Loadline capture");
    EXPECT_EQ(refusal([] { return CaptureReader(std::make_unique<InputFile>("/dev/zero"), "zeros"); }),
              "zeros is not a Loadline capture");
    EXPECT_EQ(refusal([&] { return CaptureReader(std::make_unique<InputFile>(tree.path()), {}); }),
              "cannot read " + tree.path() + ": Is a directory");
    EXPECT_EQ(refusal(startOfCapture().substr(0, 40)),
              "run.loadline is a Loadline capture, but its start is cut short or damaged");
}

TEST(CaptureFormat, RefusesTwoRecordingsInOneFile)
{
    const std::string other = Compressor().makeBlock(BlockKind::Directory, beforeFirstFrame, beforeFirstFrame, "");
    EXPECT_EQ(refusal(startOfCapture() + other),
              "run.loadline holds a second recording at offset " + std::to_string(startOfCapture().size()));
}

TEST(CaptureFormat, RefusesHugeClaims)
{
    const std::string tooLarge = "run.loadline is refused: it has more than 67108864 bytes in a block";
    EXPECT_EQ(refusal(startOfCapture() + encodeHeader({.storedSize = 0xffffffff})), tooLarge);
    EXPECT_EQ(refusal(startOfCapture() + encodeHeader({.expandedSize = 0xffffffff})), tooLarge);

    RecordWriter changes;
    for (int count = 0; count <= 500'000; ++count) {
        changes.number(50, 1);
    }
    EXPECT_EQ(refusal(startOfCapture() + frameBlock(withChanges(changes))),
              "run.loadline is refused: it has more than 500000 declarations and events in a block");
}

TEST(CaptureFormat, RefusesASmallFileOfBlocksThatExpandHugely)
{
    const std::string bomb = Compressor().makeBlock(BlockKind{200}, 0s, 0s, std::string(16 << 20, 'x'));
    EXPECT_EQ(refusal(startOfCapture() + joined(std::vector(1000, bomb))),
              "run.loadline is refused: it has blocks that expand to more than 250 times their size");
}

TEST(CaptureFormat, ABlockNeverExpandsPastWhatItClaims)
{
    std::string block = Compressor().makeBlock(BlockKind::End, 0s, 0s, std::string(1 << 20, 'x'));
    BlockHeader header = headerOf(block);
    header.expandedSize = 10;
    CaptureReader reader = readerOf(startOfCapture() + block.replace(0, headerSize, encodeHeader(header)));
    EXPECT_EQ(reader.next(), nullptr);
    EXPECT_FALSE(reader.finished());
    EXPECT_EQ(reader.warnings().size(), 1U);
}

} // namespace
} // namespace loadline::test

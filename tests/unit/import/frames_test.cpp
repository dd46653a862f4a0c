// What an export cannot show of an import. All the text here is synthetic.

#include "core/formats/open_recording.h"
#include "core/model/directory.h"
#include "core/model/error.h"

#include <gtest/gtest.h>

namespace loadline {
namespace {

using namespace std::chrono_literals;

class Text final : public ByteSource {
public:
    explicit Text(std::string text) : text_(std::move(text)) {}

    std::size_t read(std::uint64_t offset, std::span<char> buffer) override
    {
        return text_.copy(buffer.data(), buffer.size(), offset);
    }
    std::optional<std::uint64_t> size() const override { return text_.size(); }

private:
    std::string text_;
};

constexpr const char* header = "elapsed_s,pid,tid,started_s,metric,value,note\n";

struct Imported {
    explicit Imported(std::string text, const ImportOptions& options = {})
    {
        const auto source = openRecording(std::make_unique<Text>(std::move(text)), "text", options);
        while (const FramePtr frame = source->next()) {
            directory.update(*frame);
            for (const Sample& sample : frame->samples) {
                const auto end = std::chrono::round<std::chrono::milliseconds>(frame->time).count();
                const auto span = std::chrono::round<std::chrono::milliseconds>(sample.span).count();
                spans[directory.series(sample.series)->metric->id.text()] +=
                    (sample.reading.gap() != nullptr ? "gap " : "") + std::to_string(end - span) + "-" +
                    std::to_string(end) + ",";
            }
        }
    }

    Directory directory;
    std::map<std::string_view, std::string> spans; ///< By metric, in milliseconds.
};

TEST(Import, AGapIsRepeatedUntilAValueOrAnExit)
{
    Imported imported(std::string(header) + "1,,,,dram.total,,denied: no\n1,7,,5,process.cpu,,denied: no\n"
                                            "1,,,,cpu.utilization,1,\n2,,,,cpu.utilization,1,\n"
                                            "3,,,,cpu.utilization,1,\n3,7,,5,event.exit,,\n4,,,,dram.total,9,\n");
    EXPECT_EQ(imported.spans["dram.total"], "gap 0-1000,gap 1000-2000,gap 2000-3000,3000-4000,");
    EXPECT_EQ(imported.spans["process.cpu"], "gap 0-1000,gap 1000-2000,");
}

TEST(Import, AGapLastsThroughAStretchWithNoRows)
{
    Imported imported(std::string(header) + "1,,,,dram.total,9,\n2,,,,dram.total,,failed: no\n"
                                            "60,,,,dram.total,9,\n61,,,,dram.total,9,\n");
    EXPECT_EQ(imported.spans["dram.total"], "0-1000,gap 1000-2000,gap 2000-59000,59000-60000,60000-61000,");
}

TEST(Import, EachSeriesKeepsItsPeriodAndItsAbsences)
{
    Imported imported("elapsed_s,cpu.utilization,dram.total,monitor.cpu\n"
                      "1,1,,1\n2,1,9,1\n3,1,,1\n4,1,9,\n5,1,,1\n6,1,9,1\n");
    EXPECT_EQ(imported.spans["dram.total"], "0-2000,2000-4000,4000-6000,");
    EXPECT_EQ(imported.spans["monitor.cpu"], "0-1000,1000-2000,2000-3000,4000-5000,5000-6000,");
}

TEST(Import, NoReadingCoversAWideRowWithNoValues)
{
    Imported imported("elapsed_s,dram.total\n1,9\n2,9\n3,\n4,9\n5,9\n");
    EXPECT_EQ(imported.spans["dram.total"], "0-1000,1000-2000,3000-4000,4000-5000,");
}

TEST(Import, NoReadingCoversTheTimeWhenNvidiaSmiWasNotRunning)
{
    Imported imported("timestamp, utilization.gpu [%]\n2026/03/21 10:00:00.000, 1 %\n2026/03/21 10:00:01.000, 1 %\n"
                      "2026/03/21 10:01:00.000, 1 %\n2026/03/21 10:01:01.000, 1 %\n");
    EXPECT_EQ(imported.spans["gpu.utilization"], "0-1000,1000-2000,60000-61000,61000-62000,");
}

TEST(Import, ThreadsFindTheirProcessThoughItsIdIsReused)
{
    const Imported imported(std::string(header) + "1,7,8,5.5,thread.cpu,1,\n1,7,,5,process.cpu,1,\n"
                                                  "1,3,,1,process.cpu,1,\n2,7,8,9.5,thread.cpu,1,\n"
                                                  "2,7,,9,process.cpu,1,\n");
    const Directory& directory = imported.directory;
    ASSERT_EQ(directory.processes().size(), 3U);
    EXPECT_EQ(directory.threads().at({8, 5500ms}).process, (TaskId{7, 5s}));
    EXPECT_EQ(directory.threads().at({8, 9500ms}).process, (TaskId{7, 9s}));
    EXPECT_TRUE(directory.processes().at({7, 5s}).watched);
    EXPECT_FALSE(directory.processes().at({3, 1s}).watched);
}

TEST(Import, TheMachinesLargestProcessesAreNotTheJob)
{
    const std::string largest = std::string(header) + "1,3,,1,process.memory.rss,1,\n";
    EXPECT_FALSE(Imported(largest + "1,7,,5,tree.cpu,1,\n").directory.processes().at({3, 1s}).watched);
    EXPECT_TRUE(Imported(largest).directory.processes().at({3, 1s}).watched);
}

TEST(Import, GpusAreNumberedByTheirOwnSeries)
{
    const Imported imported("elapsed_s,device,pid,started_s,metric,value\n1,B,7,5,process.gpu.memory,1\n"
                            "1,,7,5,process.memory.rss,1\n1,A,,,gpu.utilization,1\n1,B,,,gpu.utilization,1\n");
    EXPECT_EQ(imported.directory.devices().at("A").index, 0);
    EXPECT_EQ(imported.directory.devices().at("B").index, 1);
    EXPECT_FALSE(imported.directory.processes().at({7, 5s}).watched);
}

TEST(Import, AProcessHasNoReadingsWhileItIsOffTheList)
{
    const std::string listed = "0 7 C 50 job\n";
    const std::string none = "0 - - - -\n";
    const auto spans = [](const std::string& rows) {
        return Imported("# gpu pid type sm command\n" + rows).spans["process.gpu.utilization"];
    };
    EXPECT_EQ(spans(listed + listed + none + listed + none), "0-1000,1000-2000,3000-4000,");
    EXPECT_EQ(spans(none + listed + none + none + listed), "1000-2000,4000-5000,");
}

TEST(Import, ATableNamesItsDevicesAndTheirDriver)
{
    const Imported imported("| NVIDIA-SMI 535.54.04    Driver Version: 536.23    CUDA Version: 12.2 |\n"
                            "|   3  Example Card 80GB   On | 00000001:CA:00.0 Off |              On |\n"
                            "| N/A   30C    P0  37W / 165W |     51MiB / 24576MiB |  N/A    Default |\n"
                            "|  3    5   0   0  |  26MiB / 11968MiB | 28      0 |  2   0    2    0  |\n");
    const DeviceInfo gpu{.id = "0001:ca:00.0",
                         .name = "Example Card 80GB",
                         .driver = "nvidia 536.23",
                         .pciAddress = "0001:ca:00.0",
                         .index = 3};
    EXPECT_EQ(imported.directory.devices().at(gpu.id), gpu);
    EXPECT_EQ(imported.directory.devices().at("0001:ca:00.0/gi5").parent, gpu.id);
}

TEST(Import, OnlyRowsOfFiguresAskForTheirColumns)
{
    EXPECT_THROW(Imported("2026/03/01 10:15:00.000, 5, 900\n"), UnknownColumns);
    try {
        const Imported imported("2026-03-01 10:15:00,123 INFO train.py --columns a,b\n");
        ADD_FAILURE() << "a job's own log opened";
    } catch (const Failure& error) {
        EXPECT_EQ(dynamic_cast<const UnknownColumns*>(&error), nullptr);
    }
}

TEST(Import, ReportsProgressAndCanBeStopped)
{
    const std::string text = std::string(header) + "1,,,,dram.total,9,\n";
    double progress = 0;
    const Imported whole(text, {.progress = [&progress](double now) { progress = now; }});
    EXPECT_EQ(progress, 1);

    std::stop_source stop;
    stop.request_stop();
    EXPECT_THROW(Imported(text, {.stop = stop.get_token()}), Failure);
}

} // namespace
} // namespace loadline

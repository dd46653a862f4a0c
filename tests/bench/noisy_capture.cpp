// Usage: loadline-bench-capture OUT TICKS [MILLISECONDS]
// Writes a capture of 200 noisy percentage series, 250 ms apart by default, and prints the processor seconds that the
// writer took.

#include "core/formats/capture/capture_writer.h"
#include "core/model/error.h"
#include "core/model/text.h"
#include "core/platform/files/output_file.h"
#include "core/platform/system/system.h"

#include <fmt/format.h>

#include <algorithm>
#include <random>

namespace loadline {
namespace {

using namespace std::chrono_literals;

constexpr int processCount = 10;
constexpr int threadsEach = 19;

/// Each process has a series of its own and one for each thread.
Frame declarations()
{
    Frame frame;
    const auto declare = [&frame](MetricId metricId, TaskId process, TaskId thread) {
        frame.series.push_back({static_cast<SeriesId>(frame.series.size()), &metric(metricId), {"", process, thread}});
    };
    for (int rank = 0; rank < processCount; ++rank) {
        const TaskId process{4000 + 100 * rank, 880s};
        frame.processes.push_back({.id = process, .name = "python", .watched = true});
        declare("process.cpu", process, {});
        for (int number = 0; number < threadsEach; ++number) {
            const TaskId thread{process.id + number, 880s};
            frame.threads.push_back({thread, process, fmt::format("worker-{}", number)});
            declare("thread.cpu", process, thread);
        }
    }
    return frame;
}

Nanoseconds writeCapture(const std::string& path, int ticks, Nanoseconds interval, unsigned seed)
{
    std::mt19937_64 random(seed);
    std::normal_distribution<double> noise(0, 5);
    std::uniform_int_distribution<int> lateness(50, 250);

    OutputFile output(path, OutputFile::Mode::InPlace, true);
    const auto writer =
        makeCaptureWriter({.host = "bench", .start = WallTime(1'772'360'100s), .logicalCpus = 128}, output);
    Frame frame = declarations();
    const std::vector<SeriesInfo> allSeries = frame.series;
    Nanoseconds spent{};
    Nanoseconds previous{};
    for (int tick = 1; tick <= ticks; ++tick) {
        frame.time = tick * interval + lateness(random) * 1us;
        for (const SeriesInfo& series : allSeries) {
            const double value = std::clamp(30 + series.id % 41 + noise(random), 0.0, 100.0);
            frame.samples.push_back(
                {series.id, frame.time - previous, series.metric->fromSteps(series.metric->toSteps(value))});
        }
        const Nanoseconds before = ownCpuTime();
        writer->write(frame);
        spent += ownCpuTime() - before;
        previous = frame.time;
        frame = {};
    }
    writer->finish();
    output.finish();
    return spent;
}

} // namespace
} // namespace loadline

int main(int argc, char** argv)
{
    using namespace loadline;
    try {
        const auto ticks = argc == 3 || argc == 4 ? parseNumber<int>(argv[2]) : std::nullopt;
        const auto milliseconds = argc == 4 ? parseNumber<int>(argv[3]) : 250;
        if (!ticks || !milliseconds || *milliseconds < 1) {
            throw Failure("usage: loadline-bench-capture OUT TICKS [MILLISECONDS]");
        }
        fmt::print("{}\n", toSeconds(writeCapture(argv[1], *ticks, *milliseconds * 1ms, 1)));
        return 0;
    } catch (const std::exception& error) {
        std::fputs(error.what(), stderr);
        std::fputc('\n', stderr);
        return 1;
    }
}

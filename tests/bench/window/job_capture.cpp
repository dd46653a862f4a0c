#include "core/formats/capture/capture_writer.h"
#include "core/platform/files/output_file.h"
#include "tests/bench/window/scenes.h"

#include <algorithm>
#include <cmath>
#include <random>

namespace loadline::bench {
namespace {

using namespace std::chrono_literals;

constexpr auto interval = 250ms;
constexpr double gibibyte = 1 << 30;

struct Job {
    struct Shape {
        double level = 0;
        bool steady = false;
    };

    Frame declarations;
    std::vector<Shape> shapes; ///< By series id.

    void add(MetricId metricId, const Subject& subject, double level)
    {
        const Metric& what = metric(metricId);
        declarations.series.push_back({static_cast<SeriesId>(shapes.size()), &what, subject});
        shapes.push_back({level, what.role == Metric::Role::Limit});
    }
};

Job describeJob()
{
    Job job;
    job.declarations.devices.push_back({.id = "gpu", .name = "Made-up GPU"});
    job.add("gpu.utilization", {"gpu"}, 70);
    job.add("gpu.memory.used", {"gpu"}, 56 * gibibyte);
    job.add("gpu.memory.total", {"gpu"}, 80 * gibibyte);
    job.add("dram.total", {"all"}, 120e9);
    job.add("dram.read", {"all"}, 80e9);
    job.add("dram.write", {"all"}, 40e9);
    job.add("cpu.utilization", {}, 50);
    job.add("memory.used", {}, 90 * gibibyte);
    job.add("memory.total", {}, 128 * gibibyte);
    for (int rank = 0; rank < 4; ++rank) {
        const TaskId process{4000 + 100 * rank, 880s};
        job.declarations.processes.push_back({.id = process, .name = "python", .watched = true});
        job.add("process.gpu.utilization", {"gpu", process}, 10 + 4 * rank);
        job.add("process.gpu.memory", {"gpu", process}, (10 + rank) * gibibyte);
        job.add("process.cpu", {"", process}, 150 + 60 * rank);
        job.add("process.memory.rss", {"", process}, (12 + 4 * rank) * gibibyte);
        for (int number = 0; const char* name : {"python", "loader", "autograd", "nccl", "pin_memory", "logger"}) {
            const TaskId thread{process.id + number++, 880s};
            job.declarations.threads.push_back({thread, process, name});
            job.add("thread.cpu", {"", process, thread}, 75 - 10 * number);
            job.add("thread.wait", {"", process, thread}, 10);
        }
    }
    return job;
}

} // namespace

std::function<Frame()> jobFrames(int seed)
{
    return [job = describeJob(), random = std::minstd_rand(seed), time = Nanoseconds{0}]() mutable {
        Frame frame = time == 0s ? job.declarations : Frame();
        frame.time = time += interval;
        std::uniform_real_distribution<double> noise(0.85, 1.15);
        const double swell = 1 + 0.08 * std::sin(toSeconds(time) / 2) + 0.12 * std::sin(toSeconds(time) / 900);
        for (const SeriesInfo& series : job.declarations.series) {
            const Job::Shape shape = job.shapes[series.id];
            const double value = shape.steady ? shape.level : shape.level * swell * noise(random);
            frame.samples.push_back({series.id, interval, series.metric->fromSteps(series.metric->toSteps(value))});
        }
        return frame;
    };
}

void writeJob(const std::string& path)
{
    OutputFile output(path, OutputFile::Mode::InPlace, true);
    const auto writer =
        makeCaptureWriter({.host = "bench", .start = WallTime(1'772'360'100s), .logicalCpus = 32}, output);
    const auto next = jobFrames(1);
    for (Nanoseconds time = interval; time <= 30h; time += interval) {
        writer->write(next());
    }
    writer->finish();
    output.finish();
}

} // namespace loadline::bench

#include "tests/unit/history/made_up_frames.h"

#include <algorithm>
#include <cmath>
#include <random>

namespace loadline::test {
namespace {

using namespace std::chrono_literals;

class EventfulJob {
public:
    explicit EventfulJob(unsigned seed) : random_(seed) {}

    Frame tick(Nanoseconds interval)
    {
        const auto jitter = std::chrono::floor<std::chrono::microseconds>(interval * below(100) / 1000);
        Frame frame{.time = time_ + interval + jitter};
        if (time_ == 0ns) {
            start(frame);
        }
        if (below(8) == 0) {
            const TaskId thread{static_cast<Pid>(1000 + nextSeries_), 7000ms};
            frame.threads.push_back({thread, process_, "loader \xff\n" + std::to_string(thread.id)});
            frame.events.push_back({Event::Kind::Start, frame.time, process_, thread, {}});
            declare(frame, "thread.cpu", {.process = process_, .thread = thread}, 1);
        }
        sample(frame);
        if (live_.back().info.subject.thread && below(8) == 0) {
            frame.events.push_back({Event::Kind::Exit, frame.time, process_, live_.back().info.subject.thread, {}});
            live_.pop_back();
        }
        if (below(20) == 0) {
            frame.events.push_back({Event::Kind::Marker, frame.time, process_, {}, "epoch"});
        }
        time_ = frame.time;
        return frame;
    }

private:
    struct Live {
        SeriesInfo info;
        int period;
        Nanoseconds lastTime;
    };

    int below(int limit) { return static_cast<int>(random_() % static_cast<unsigned>(limit)); }

    void start(Frame& frame)
    {
        frame.sources = {SourceStatus::working("host", "4 cores"), {"dram", GapReason::Denied, "no", "Ask.", false}};
        frame.devices = {{"GPU-1", "Card", "nvidia 550", "0000:03:00.0", 1, false}};
        frame.processes = {{process_, {1, 0ms}, "python", "python train.py", true}};
        declare(frame, "cpu.utilization", {.part = "cpu3"}, 1);
        declare(frame, "process.gpu.memory", {.device = "GPU-1", .process = process_}, 7);
    }

    void declare(Frame& frame, MetricId id, Subject subject, int period)
    {
        frame.series.push_back({nextSeries_, &metric(id), std::move(subject), "made up"});
        live_.push_back({frame.series.back(), period, time_});
        nextSeries_ += 1 + below(3);
    }

    void sample(Frame& frame)
    {
        for (Live& series : live_) {
            if (below(series.period) == 0) {
                frame.samples.push_back({series.info.id, frame.time - series.lastTime, reading(*series.info.metric)});
                series.lastTime = frame.time;
            }
        }
    }

    Reading reading(const Metric& of)
    {
        if (below(15) == 0) {
            return Gap{static_cast<GapReason>(below(6)), "cause " + std::to_string(below(2)), "Remedy."};
        }
        const double value = of.decimals == 0 ? below(1 << 30) * 4096.0 : below(10001) / 100.0;
        return {value, below(15) == 0 ? static_cast<Qualifier>(below(4)) : Qualifier::None};
    }

    std::mt19937 random_;
    TaskId process_{42, 5000ms};
    Nanoseconds time_{};
    SeriesId nextSeries_ = 0;
    std::vector<Live> live_;
};

} // namespace

Recording someRecording()
{
    return {"node7", WallTime(1'772'360'100'123'456'789ns), 16, "6.1.0", "Loadline 0.1.0"};
}

Frames steadyFrames(int count, Nanoseconds interval, SeriesId series,
                    const std::function<Reading(int frame, SeriesId series)>& reading)
{
    Frames frames;
    for (int index = 0; index < count; ++index) {
        Frame& frame = frames.emplace_back(Frame{.time = (index + 1) * interval});
        for (SeriesId id = 0; id < series; ++id) {
            if (index == 0) {
                frame.series.push_back({id, &metric("cpu.utilization"), {.part = "cpu" + std::to_string(id)}, "stat"});
            }
            frame.samples.push_back({id, interval, reading(index, id)});
        }
    }
    return frames;
}

Frames eventfulFrames(unsigned seed, int count, Nanoseconds interval)
{
    EventfulJob job(seed);
    Frames frames(count);
    std::ranges::generate(frames, [&] { return job.tick(interval); });
    return frames;
}

Summary plainScan(const Frames& frames, SeriesId series, TimeRange range)
{
    Summary summary;
    double weightedSum = 0;
    auto frame = std::ranges::lower_bound(frames, range.from, {}, &Frame::time);
    for (; frame != frames.end() && frame->time <= range.to; ++frame) {
        const auto sample = std::ranges::find(frame->samples, series, &Sample::series);
        if (sample == frame->samples.end()) {
            continue;
        }
        const bool first = summary.count == 0 && !summary.hasGap;
        summary.range = {first ? frame->time - sample->span : summary.range.from, frame->time};
        const auto value = sample->reading.value();
        if (!value) {
            summary.hasGap = true;
            continue;
        }
        summary.minimum = summary.count == 0 ? *value : std::min(summary.minimum, *value);
        summary.maximum = std::max(summary.maximum, *value);
        summary.qualifier = std::max(summary.qualifier, sample->reading.qualifier());
        summary.covered += sample->span;
        ++summary.count;
        weightedSum += *value * toSeconds(sample->span);
        summary.mean = weightedSum / toSeconds(summary.covered);
    }
    return summary;
}

bool agree(const Summary& a, const Summary& b)
{
    return a.range == b.range && a.count == b.count && a.minimum == b.minimum && a.maximum == b.maximum &&
           std::abs(a.mean - b.mean) <= 1e-9 * a.maximum && a.covered == b.covered && a.hasGap == b.hasGap &&
           (a.qualifier == Qualifier::None) == (b.qualifier == Qualifier::None);
}

Frames readAll(FrameSource& source)
{
    Frames frames;
    while (const FramePtr frame = source.next()) {
        frames.push_back(*frame);
    }
    return frames;
}

} // namespace loadline::test

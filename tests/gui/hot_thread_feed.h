#pragma once

#include "tests/gui/kept_frames.h"

namespace loadline::test {

/// One reading a second of a job with a pool of eight workers, one of which takes a whole core while `hot` is set. The
/// other fifteen cores are idle, and there is no GPU.
class HotThreadFeed final : public ui::Feed {
public:
    static constexpr TaskId job{40, std::chrono::milliseconds(1)};
    static constexpr TaskId hotThread{45, std::chrono::milliseconds(1)};

    explicit HotThreadFeed(bool live) : Feed({}), live_(live) {}

    bool hot = true;

    void tick(int count, const std::string& marker = {})
    {
        for (int number = 1; number <= count; ++number) {
            Frame frame = nextFrame();
            if (number == count && !marker.empty()) {
                frame.events.push_back({.kind = Event::Kind::Marker, .time = now_, .text = marker});
            }
            emit frameArrived(frames_.emplace_back(std::make_shared<const Frame>(std::move(frame))));
        }
    }

    Abilities abilities() const override { return {.live = live_, .processList = live_}; }
    const Recording& recording() const override { return recording_; }
    void start() override { emit stateChanged(live_ ? State::Live : State::Complete); }
    Replay replay() const override { return replayOf(recording_, frames_); }

private:
    Frame nextFrame()
    {
        const bool first = now_.count() == 0;
        Frame frame{.time = ++now_};
        SeriesId id = 0;
        const auto add = [&](MetricId name, const Subject& subject, double value) {
            if (first) {
                frame.series.push_back({id, &metric(name), subject, "script"});
            }
            frame.samples.push_back({id++, std::chrono::seconds(1), value});
        };
        const double busy = hot ? 100 : 0;
        add("cpu.utilization", {}, busy / 16);
        add("watched.cpu.limit", {}, 1600);
        add("process.cpu", {.process = job}, busy);
        add("tree.cpu", {.process = job}, busy);
        add("process.memory.rss", {.process = job}, 1 << 30);
        add("network.rx", {}, 0);
        for (Pid tid = 40; tid <= 48; ++tid) {
            const TaskId thread{tid, job.started};
            add("thread.cpu", {.process = job, .thread = thread}, thread == hotThread ? busy : 0);
            add("thread.wait", {.process = job, .thread = thread}, 0);
            if (first) {
                frame.threads.push_back({thread, job, tid == 40 ? "main" : "<b>w-" + std::to_string(tid - 40)});
            }
        }
        if (first) {
            frame.processes = {{.id = job, .name = "solver", .watched = true}};
        }
        return frame;
    }

    void steer(const Settings& /*settings*/) override {}

    bool live_;
    std::vector<FramePtr> frames_;
    std::chrono::seconds now_{};
    Recording recording_{.host = "node7", .logicalCpus = 16};
};

} // namespace loadline::test

#pragma once

#include "core/model/error.h"
#include "tests/gui/second_by_second.h"
#include "ui/feeds/feed.h"

#include <QThread>

#include <atomic>
#include <mutex>

namespace loadline::test {

/// A quarter of an hour at one reading a second, delivered as digests. A watched job runs steadily on a GPU that draws
/// 300 W, and DRAM is denied. From 300 s to 310 s an unwatched process takes two cores and grows by 1 GiB a second.
class SpikeFeed final : public ui::Feed {
public:
    static constexpr std::chrono::seconds length{900};

    SpikeFeed() : Feed({}) {}

    std::atomic<bool> unreadable = false;
    mutable std::atomic<bool> readOnGuiThread = false;
    mutable std::mutex disk; ///< Holding it holds up every replay.

    Abilities abilities() const override { return {.live = live, .processList = live}; }
    const Recording& recording() const override { return recording_; }
    void start() override
    {
        Digester digester;
        for (std::chrono::seconds time{1}; time <= length; ++time) {
            digester.add(frameAt(time, time.count() == 1));
            if (digester.frames() == 60) {
                emit digestArrived(digester.take());
            }
        }
        emit stateChanged(live ? State::Live : State::Complete);
    }
    Replay replay() const override
    {
        return [this](Nanoseconds from) {
            readOnGuiThread = readOnGuiThread || QThread::currentThread() == thread();
            const std::lock_guard wait(disk);
            if (unreadable) {
                throw Failure("the file has gone");
            }
            return std::make_unique<SecondBySecond>(recording_, from, length, frameAt);
        };
    }

    bool live = false;

private:
    static Frame frameAt(std::chrono::seconds time, bool declaring)
    {
        constexpr double gibibyte = 1 << 30;
        const TaskId job{41, std::chrono::milliseconds(1)};
        const TaskId loader{42, std::chrono::milliseconds(1)};
        const TaskId hog{77, std::chrono::milliseconds(2)};
        const auto intoSpike = static_cast<double>(time.count() - 300);
        const bool spike = intoSpike > 0 && intoSpike <= 10;
        Frame frame{.time = time};
        SeriesId id = 0;
        const auto add = [&](MetricId name, const Subject& subject, const Reading& reading, bool due = true) {
            if (declaring) {
                frame.series.push_back({id, &metric(name), subject, "script"});
            }
            if (due) {
                frame.samples.push_back({id, std::chrono::seconds(1), reading});
            }
            ++id;
        };
        add("cpu.utilization", {}, spike ? 90 : 10);
        add("gpu.utilization", {.device = "g"}, 80);
        add("gpu.power", {.device = "g"}, 300);
        add("dram.total", {.device = "all"}, Gap{GapReason::Denied, "no access", {}});
        add("network.rx", {}, 1 << 20);
        add("process.cpu", {.process = job}, 5);
        add("process.memory.rss", {.process = job}, 2 * gibibyte);
        add("process.gpu.utilization", {.device = "g", .process = job}, 75);
        add("thread.cpu", {.process = job, .thread = loader}, 5);
        add("process.cpu", {.process = hog}, 200, spike);
        add("process.memory.rss", {.process = hog}, intoSpike * gibibyte, spike);
        if (declaring) {
            frame.devices = {{.id = "g", .name = "Test GPU"}};
            frame.processes = {{.id = job, .name = "train", .watched = true}, {.id = hog, .name = "<b>hog"}};
            frame.threads = {{loader, job, "loader"}};
        }
        return frame;
    }

    void steer(const Settings& /*settings*/) override {}

    Recording recording_{.host = "node7", .logicalCpus = 16};
};

} // namespace loadline::test

#pragma once

#include "core/model/error.h"
#include "tests/gui/second_by_second.h"
#include "ui/feeds/feed.h"

#include <QThread>

#include <atomic>

namespace loadline::test {

/// A day at one reading a second, delivered as digests. The CPU alternates between 10 and 20 %, but for one spike
/// and one gap; Loadline's own cost is always 1.5 %.
class DayFeed final : public ui::Feed {
public:
    static constexpr std::chrono::seconds length{86'400};
    static constexpr std::chrono::seconds spikeAt{30'001};
    static constexpr std::chrono::seconds gapAt{60'001};
    static constexpr SeriesId cpu = 0;

    explicit DayFeed(bool live) : Feed({}), live_(live) {}

    std::atomic<bool> unreadable = false;
    mutable std::atomic<bool> readOnGuiThread = false;

    Abilities abilities() const override { return {.live = live_}; }
    const Recording& recording() const override { return recording_; }
    void start() override
    {
        Digester digester;
        for (std::chrono::seconds time{1}; time <= length; ++time) {
            digester.add(frameAt(time, time.count() == 1));
            if (digester.frames() == 120) {
                emit digestArrived(digester.take());
            }
        }
        emit stateChanged(live_ ? State::Live : State::Complete);
    }
    /// Delivers the frame at `time`.
    void deliver(std::chrono::seconds time) { emit frameArrived(std::make_shared<const Frame>(frameAt(time, false))); }
    Replay replay() const override
    {
        return [this](Nanoseconds from) {
            readOnGuiThread = readOnGuiThread || QThread::currentThread() == thread();
            if (unreadable) {
                throw Failure("the file has gone");
            }
            return std::make_unique<SecondBySecond>(recording_, from, length, frameAt);
        };
    }

private:
    static Frame frameAt(std::chrono::seconds time, bool declaring)
    {
        const std::chrono::seconds span{1};
        const Reading load = time == gapAt     ? Reading(Gap{GapReason::Failed, "no answer", {}})
                             : time == spikeAt ? Reading(99)
                                               : Reading(time.count() % 2 == 0 ? 10 : 20);
        Frame frame{.time = time, .samples = {{cpu, span, load}, {cpu + 1, span, 1.5}}};
        if (declaring) {
            frame.series = {{cpu, &metric("cpu.utilization"), {}, "script"},
                            {cpu + 1, &metric("monitor.cpu"), {}, "script"}};
        }
        return frame;
    }

    void steer(const Settings& /*settings*/) override {}

    bool live_;
    Recording recording_{.host = "node<7>", .logicalCpus = 16};
};

} // namespace loadline::test

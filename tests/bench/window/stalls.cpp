#include "core/collect/process/identify.h"
#include "core/model/error.h"
#include "core/platform/system/system.h"
#include "tests/bench/window/scenes.h"
#include "tests/bench/window/timing.h"
#include "ui/feeds/live_feed.h"
#include "ui/models/processes/process_model.h"
#include "ui/models/threads/thread_model.h"
#include "ui/shell/main_window.h"

#include <QAbstractItemView>
#include <fmt/format.h>

#include <fstream>

namespace loadline::bench {
namespace {

using namespace std::chrono_literals;

int listedProcesses(const ui::MainWindow& window)
{
    for (const auto* view : window.findChildren<QAbstractItemView*>()) {
        if (const auto* model = qobject_cast<const ui::ProcessModel*>(view->model())) {
            return model->counts().processes;
        }
    }
    return 0;
}

/// How long this thread has been ready to run but had no core (sched-stats.rst).
Nanoseconds timeQueued()
{
    std::int64_t running = 0;
    std::int64_t queued = 0;
    std::ifstream("/proc/thread-self/schedstat") >> running >> queued;
    return Nanoseconds(queued);
}

} // namespace

void measureStalls(int watched, int processes, int threads, const QString& pictures)
{
    const auto stat = readProcStat(FileRoot(), watched);
    if (!stat) {
        throw Failure("the process with the threads has gone");
    }
    const Settings settings{.watch = {.processes = {stat->id}}};
    auto sampler = std::make_unique<Sampler>(Machine{FileRoot()}, settings);
    sampler->start(1s);
    ui::LiveFeed feed(std::move(sampler), settings, KeptRecordings::ofUser());
    ui::MainWindow window(feed);
    auto* rows = window.findChild<ui::ThreadModel*>();
    rows->setFoldPools(false);
    showAtBenchSize(window);

    // Whatever holds up the event loop holds up this timer.
    std::vector<Lap> beats;
    Nanoseconds longestUnqueued{};
    QTimer heart;
    heart.setTimerType(Qt::PreciseTimer);
    const Lap start = Lap::now();
    const Nanoseconds cpuAtStart = ownCpuTime();
    QObject::connect(&heart, &QTimer::timeout, [&, last = start, queuedBefore = timeQueued()]() mutable {
        const Lap now = Lap::now();
        const Nanoseconds queued = timeQueued();
        beats.push_back(now - std::exchange(last, now));
        longestUnqueued = std::max(longestUnqueued, beats.back().wall - (queued - std::exchange(queuedBefore, queued)));
    });
    int ticks = 0;
    QObject::connect(&feed, &ui::Feed::frameArrived, &heart, [&ticks] { ++ticks; });
    heart.start(2ms);
    feed.start();
    runEventsUntil("the threads", [&] { return rows->rowCount() >= threads; });
    runEventsFor(10s);
    heart.stop();

    const Nanoseconds own = (Lap::now() - start).cpu;
    const Nanoseconds others = ownCpuTime() - cpuAtStart - own;
    const int listed = listedProcesses(window);
    if (listed < processes) {
        throw Failure(fmt::format("the window lists only {} processes", listed));
    }
    const auto milliseconds = [](Nanoseconds time) { return qRound(toSeconds(time) * 1000); };
    report("stall", beats,
           fmt::format("{} without waits for a core; {} processes, {} threads; {} ticks, each {} ms of CPU in the GUI "
                       "thread and {} ms in the others",
                       milliseconds(longestUnqueued), listed, rows->counts().alive, ticks, milliseconds(own / ticks),
                       milliseconds(others / ticks)));
    savePicture(window, pictures + QStringLiteral("/threads-%1.png").arg(threads));
}

} // namespace loadline::bench

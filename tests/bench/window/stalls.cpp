#include "core/collect/process/identify.h"
#include "core/model/error.h"
#include "core/platform/system.h"
#include "core/platform/user_folders.h"
#include "tests/bench/window/scenes.h"
#include "tests/bench/window/timing.h"
#include "ui/feeds/live_feed.h"
#include "ui/main_window.h"
#include "ui/models/thread_model.h"

#include <QAbstractItemView>
#include <fmt/format.h>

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
    ui::LiveFeed feed(std::move(sampler), settings, cacheFolder());
    ui::MainWindow window(feed);
    auto* rows = window.findChild<ui::ThreadModel*>();
    rows->setFoldPools(false);
    showAtBenchSize(window);

    // Whatever holds up the event loop holds up this timer.
    std::vector<Lap> beats;
    QTimer heart;
    heart.setTimerType(Qt::PreciseTimer);
    const Lap start = Lap::now();
    const Nanoseconds cpuAtStart = ownCpuTime();
    QObject::connect(&heart, &QTimer::timeout, [&beats, last = start]() mutable {
        const Lap now = Lap::now();
        beats.push_back(now - std::exchange(last, now));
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
    report("stall", beats,
           fmt::format("{} processes, {} threads; a tick takes {:.0f} ms of CPU in the GUI thread, {:.0f} ms in others",
                       listed, rows->tree().alive, toSeconds(own) * 1000 / ticks, toSeconds(others) * 1000 / ticks));
    savePicture(window, pictures + QStringLiteral("/threads-%1.png").arg(threads));
}

} // namespace loadline::bench

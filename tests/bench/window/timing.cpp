#include "tests/bench/window/timing.h"

#include "core/model/error.h"

#include <QGuiApplication>
#include <QScreen>
#include <QTimer>
#include <QWidget>
#include <QWindow>
#include <fmt/ranges.h>

#include <ctime>

namespace loadline::bench {

using namespace std::chrono_literals;

Lap Lap::now()
{
    timespec cpu{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &cpu);
    return {std::chrono::steady_clock::now().time_since_epoch(),
            std::chrono::seconds(cpu.tv_sec) + Nanoseconds(cpu.tv_nsec)};
}

void report(std::string_view name, const std::vector<Lap>& laps, std::string_view note)
{
    std::vector<double> wall;
    std::vector<double> cpu;
    for (const Lap& lap : laps) {
        wall.push_back(toSeconds(lap.wall) * 1000);
        cpu.push_back(toSeconds(lap.cpu) * 1000);
    }
    fmt::print("{{\"name\": \"{}\", \"note\": \"{}\", \"wall\": [{:.3f}], \"cpu\": [{:.3f}]}}\n", name, note,
               fmt::join(wall, ", "), fmt::join(cpu, ", "));
}

void runEventsFor(std::chrono::milliseconds time)
{
    QEventLoop loop;
    QTimer::singleShot(time, Qt::PreciseTimer, &loop, &QEventLoop::quit);
    loop.exec();
}

void runEventsUntil(std::string_view what, const std::function<bool()>& done)
{
    QTimer timeout;
    timeout.setSingleShot(true);
    timeout.start(1min);
    while (!done()) {
        if (!timeout.isActive()) {
            throw Failure(fmt::format("gave up waiting for {}", what));
        }
        QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
    }
}

void showAtBenchSize(QWidget& window)
{
    window.setGeometry(0, 0, 1600, 1000);
    window.show();
    runEventsUntil("the window", [&] { return window.windowHandle()->isExposed(); });
    QGuiApplication::sync();
}

void savePicture(QWidget& window, const QString& path)
{
    if (!window.screen()->grabWindow(window.winId()).save(path)) {
        throw Failure("cannot write " + path.toStdString());
    }
}

} // namespace loadline::bench

// Times the real window for bench.py. It needs a display of at least 1600 × 1000, and a configuration folder of its
// own.

#include "core/model/error.h"
#include "tests/bench/window/scenes.h"
#include "ui/theme/appearance.h"

#include <QApplication>

#include <cstdio>

namespace loadline::bench {
namespace {

void run(int argc, char** argv)
{
    const std::vector<std::string> words(argv + 1, argv + argc);
    const auto asked = [&](std::string_view scene, std::size_t count) {
        return words.size() == count + 1 && words.front() == scene;
    };
    if (asked("write", 1)) {
        writeJob(words[1]);
    } else if (asked("frames", 2)) {
        const QApplication application(argc, argv);
        ui::joinDesktop();
        measureFrames(QString::fromStdString(words[1]), QString::fromStdString(words[2]));
    } else if (asked("stalls", 3)) {
        const int processes = std::stoi(words[1]);
        const int threads = std::stoi(words[2]);
        const int watched = startCrowd(processes, threads);
        const QApplication application(argc, argv);
        ui::joinDesktop();
        measureStalls(watched, processes, threads, QString::fromStdString(words[3]));
    } else if (asked("hosts", 2)) {
        const QApplication application(argc, argv);
        ui::joinDesktop();
        measureHosts(std::stoi(words[1]), QString::fromStdString(words[2]));
    } else {
        throw Failure("usage: loadline-bench-window write CAPTURE | frames CAPTURE PICTURES | stalls PROCESSES THREADS "
                      "PICTURES | hosts HOSTS PICTURES");
    }
}

} // namespace
} // namespace loadline::bench

int main(int argc, char** argv)
{
    try {
        loadline::bench::run(argc, argv);
        return 0;
    } catch (const std::exception& error) {
        std::fputs(error.what(), stderr);
        std::fputc('\n', stderr);
        return 1;
    }
}

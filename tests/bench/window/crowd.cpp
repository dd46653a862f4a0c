#include "core/model/error.h"
#include "tests/bench/window/scenes.h"

#include <fmt/format.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>
#include <functional>
#include <thread>

namespace loadline::bench {
namespace {

using namespace std::chrono_literals;

pid_t startChild(const std::string& name, const std::function<void()>& work)
{
    const pid_t parent = getpid();
    const pid_t child = fork();
    if (child < 0) {
        throw Failure("cannot start enough processes; see `ulimit -u`");
    }
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        prctl(PR_SET_NAME, name.c_str());
        if (getppid() == parent) {
            work();
        }
        _exit(0);
    }
    return child;
}

[[noreturn]] void runThreads(int count)
{
    for (int number = 1; number < count; ++number) {
        std::thread([number] {
            prctl(PR_SET_NAME, fmt::format("worker-{}", number).c_str());
            while (true) {
                std::this_thread::sleep_for(500ms + number % 500 * 1ms);
            }
        }).detach();
    }
    // Each start and exit makes the window index the threads and plan the tracks anew.
    while (true) {
        std::thread([] { std::this_thread::sleep_for(1s); }).join();
    }
}

} // namespace

int startCrowd(int processes, int threads)
{
    for (int number = 0; number < processes; ++number) {
        startChild(fmt::format("sleeper-{}", number), [] { pause(); });
    }
    return startChild("crowd", [threads] { runThreads(threads); });
}

} // namespace loadline::bench

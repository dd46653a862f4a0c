// Usage: loadline-bench-load IDLE-PROCESSES THREADS [PERCENT...]
// Starts the idle processes, and beside them a job of THREADS threads, with one "load-PERCENT" held at each share of a
// core. Prints the job's id once all of them run. They end with the standard input.

#include <chrono>
#include <cstdio>
#include <string>
#include <thread>

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

namespace {

using namespace std::chrono_literals;

std::chrono::nanoseconds threadCpu()
{
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

[[noreturn]] void holdShare(int percent)
{
    constexpr auto period = 20ms;
    pthread_setname_np(pthread_self(), ("load-" + std::to_string(percent)).c_str());
    const auto start = std::chrono::steady_clock::now();
    for (auto next = start + period;; next += period) {
        while (threadCpu() < (next - start) * percent / 100) {
        }
        std::this_thread::sleep_until(next);
    }
}

[[noreturn]] void endWithInput()
{
    char byte = 0;
    while (read(STDIN_FILENO, &byte, 1) > 0) {
    }
    _exit(0);
}

/// True in the child.
bool forked()
{
    const pid_t child = fork();
    if (child < 0) {
        std::perror("fork");
        _exit(1);
    }
    return child == 0;
}

} // namespace

int main(int argc, char** argv)
{
    if (argc < 3) {
        std::fputs("Usage: loadline-bench-load IDLE-PROCESSES THREADS [PERCENT...]\n", stderr);
        return 2;
    }
    for (int idle = std::stoi(argv[1]); idle > 0; --idle) {
        if (forked()) {
            close(STDOUT_FILENO);
            endWithInput();
        }
    }
    if (forked()) {
        const int threads = std::stoi(argv[2]);
        for (int thread = 1; thread < threads; ++thread) {
            (thread + 2 < argc ? std::thread(holdShare, std::stoi(argv[thread + 2])) : std::thread(pause)).detach();
        }
        std::printf("%d\n", getpid());
        std::fflush(stdout);
        endWithInput();
    }
    close(STDOUT_FILENO);
    while (wait(nullptr) > 0) {
    }
    return 0;
}

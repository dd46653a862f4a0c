// Loads of known size. Each runs until its standard input ends, and then prints what the kernel charged it.
//   threads PERCENT...  a thread "load-PERCENT" for each, held at that share of a core
//   children COUNT      an idle parent of children that each use 30 % of a core
//   churn RATE          an idle parent of RATE children a second, which each use 2.5 ms
//   memory MIB          touches that much
//   main-exits          the main thread exits, and a thread at 40 % with 64 MiB goes on
//   thread-exec         a busy thread runs exec, and the process goes on as "threads 40"
// "ready" is printed once the load runs.

#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <string>
#include <thread>
#include <vector>

#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

std::atomic<bool> finished = false;

double threadCpu()
{
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
}

void spinUntil(double cpuSeconds)
{
    while (threadCpu() < cpuSeconds && !finished) {
    }
}

/// Goes by its own CPU clock, so it makes up for time that a busy machine withheld. Prints that clock as it goes.
void holdShare(int percent)
{
    constexpr std::chrono::milliseconds period{20};
    pthread_setname_np(pthread_self(), ("load-" + std::to_string(percent)).c_str());
    const auto start = Clock::now();
    for (auto next = start + period; !finished; next += period) {
        spinUntil(Seconds(next - start).count() * percent / 100);
        std::this_thread::sleep_until(next);
        const Seconds now = std::chrono::system_clock::now().time_since_epoch();
        std::printf("thread %d %.6f %.6f\n", percent, now.count(), threadCpu());
    }
}

void runUntilInputEnds()
{
    std::puts("ready");
    std::fflush(stdout);
    while (std::getchar() != EOF) {
    }
    finished = true;
}

void touch(std::size_t mebibytes)
{
    const std::size_t size = mebibytes << 20U;
    std::memset(mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1, size);
}

void holdThreads(const std::vector<int>& percents)
{
    std::vector<std::jthread> threads;
    threads.reserve(percents.size());
    for (const int percent : percents) {
        threads.emplace_back(holdShare, percent);
    }
    runUntilInputEnds();
}

void holdChildren(int count)
{
    for (int child = 0; child < count; ++child) {
        if (fork() == 0) {
            if (std::freopen("/dev/null", "w", stdout) != nullptr) {
                holdThreads({30});
            }
            _exit(0);
        }
    }
    runUntilInputEnds();
}

void churn(int rate)
{
    const std::jthread forker([rate] {
        for (auto next = Clock::now(); !finished; next += std::chrono::microseconds(1'000'000 / rate)) {
            std::this_thread::sleep_until(next);
            if (fork() == 0) {
                spinUntil(0.0025);
                _exit(0);
            }
            wait(nullptr);
        }
    });
    runUntilInputEnds();
}

void printCharge()
{
    while (wait(nullptr) > 0) {
    }
    double seconds = 0;
    for (const auto who : {RUSAGE_SELF, RUSAGE_CHILDREN}) {
        rusage usage{};
        getrusage(who, &usage);
        for (const timeval time : {usage.ru_utime, usage.ru_stime}) {
            seconds += static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
        }
    }
    std::printf("charged %.6f\n", seconds);
    std::fflush(stdout);
}

} // namespace

int main(int argc, char** argv)
{
    const std::string mode = argc > 1 ? argv[1] : "";
    std::vector<int> numbers;
    for (int argument = 2; argument < argc; ++argument) {
        numbers.push_back(std::stoi(argv[argument]));
    }
    if (mode == "threads") {
        holdThreads(numbers);
    } else if (mode == "children" && !numbers.empty()) {
        holdChildren(numbers[0]);
    } else if (mode == "churn" && !numbers.empty()) {
        churn(numbers[0]);
    } else if (mode == "memory" && !numbers.empty()) {
        touch(static_cast<std::size_t>(numbers[0]));
        runUntilInputEnds();
    } else if (mode == "main-exits") {
        std::thread([] {
            touch(64);
            holdThreads({40});
            printCharge();
            _exit(0);
        }).detach();
        syscall(SYS_exit, 0); // Ends this thread alone, without the unwinding that upsets the sanitizers.
    } else if (mode == "thread-exec") {
        std::thread([argv] {
            spinUntil(1.0);
            execl(argv[0], argv[0], "threads", "40", nullptr);
        }).join();
    } else {
        std::fputs("unknown load\n", stderr);
        return 2;
    }
    printCharge();
    return 0;
}

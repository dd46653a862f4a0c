#include "core/collect/counters/counters_collector.h"
#include "core/collect/counters/process_counters.h"
#include "core/collect/process/proc_stat.h"
#include "tests/support/manual_clock.h"
#include "tests/support/scratch_tree.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <latch>
#include <map>
#include <thread>

#include <linux/perf_event.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace loadline::test {
namespace {

using namespace std::chrono_literals;

constexpr std::uint64_t cycles = PERF_COUNT_HW_CPU_CYCLES;
constexpr std::uint64_t instructions = PERF_COUNT_HW_INSTRUCTIONS;
constexpr std::uint64_t fastCore = std::uint64_t{4} << 32;
constexpr std::uint64_t slowCore = std::uint64_t{10} << 32;

std::string whyMissing(const Reading& reading)
{
    return reading.gap() != nullptr ? describe(*reading.gap()) : "a value";
}

/// A CPU's counters, as perf_event_open shows them.
class SimulatedPmu : public testing::Test {
protected:
    Result<File> open(const TaskEvent& event)
    {
        if (const auto error = answer(event); error != std::errc{}) {
            return std::make_error_code(error);
        }
        auto file = FileRoot().open("/dev/null");
        if (file) {
            opened[file->descriptor()] = event;
        }
        return file;
    }

    void count(Pid thread, std::uint64_t config, PerfCount gain)
    {
        PerfCount& total = totals[{thread, config}];
        total = {total.count + gain.count, total.enabled + gain.enabled, total.running + gain.running};
    }

    std::function<std::errc(const TaskEvent&)> answer = [](const TaskEvent&) { return std::errc{}; };
    std::map<int, TaskEvent> opened;
    std::map<std::pair<Pid, std::uint64_t>, PerfCount> totals;
    CounterCalls calls{[this](const TaskEvent& event) { return open(event); },
                       [this](const File& file) -> Result<PerfCount> {
                           const TaskEvent& event = opened.at(file.descriptor());
                           return totals[{event.thread, event.config}];
                       }};
    ScratchTree tree;
    std::shared_ptr<ManualClock> clock = std::make_shared<ManualClock>();
};

/// The collector watches the test's own process, since it gives the kernel only ids from the real /proc.
class Counters : public SimulatedPmu {
protected:
    Counters() { tree.link("/proc", "/proc"); }

    void makeHybrid() const
    {
        tree.write("/sys/bus/event_source/devices/cpu_core/type", "4\n");
        tree.write("/sys/bus/event_source/devices/cpu_core/cpus", "0-15\n");
        tree.write("/sys/bus/event_source/devices/cpu_atom/type", "10\n");
        tree.write("/sys/bus/event_source/devices/cpu_atom/cpus", "16-23\n");
        tree.write("/sys/bus/event_source/devices/uncore_imc_0/type", "20\n");
        tree.write("/sys/bus/event_source/devices/uncore_imc_0/cpumask", "0\n");
    }

    void collect()
    {
        const bool baseline = !collector;
        if (baseline) {
            collector = makeCountersCollectorWith({tree.root(), clock}, calls);
        }
        clock->advance(1s);
        batch = {};
        collector->collect({.baseline = baseline, .watched = {{.id = self}}}, batch);
    }

    Reading reading(MetricId id, std::string part = {}) const
    {
        const Reading* found = batch.find(id, {.process = self, .part = std::move(part)});
        return found != nullptr ? *found : Gap{GapReason::Late, "not in the batch", {}};
    }

    TaskId self = parseProcStat(FileRoot().read("/proc/self/stat"))->id;
    std::unique_ptr<Collector> collector;
    Batch batch;
};

TEST_F(Counters, EachEventHasItsSeriesAndItsOwnAvailability)
{
    answer = [](const TaskEvent& event) {
        return event.config == PERF_COUNT_HW_STALLED_CYCLES_BACKEND ? std::errc::no_such_file_or_directory
                                                                    : std::errc{};
    };
    collect();
    count(self.id, cycles, {2000, 1s, 1s});
    count(self.id, instructions, {3000, 1s, 1s});
    count(self.id, PERF_COUNT_HW_CACHE_REFERENCES, {40, 1s, 1s});
    count(self.id, PERF_COUNT_HW_CACHE_MISSES, {5, 1s, 1s});
    count(self.id, PERF_COUNT_HW_BRANCH_INSTRUCTIONS, {600, 1s, 1s});
    count(self.id, PERF_COUNT_HW_BRANCH_MISSES, {7, 1s, 1s});
    count(self.id, PERF_COUNT_HW_STALLED_CYCLES_FRONTEND, {80, 1s, 1s});
    collect();
    EXPECT_EQ(reading("process.cycles"), Reading(2000));
    EXPECT_EQ(reading("process.instructions"), Reading(3000));
    EXPECT_EQ(reading("process.ipc"), Reading(1.5));
    EXPECT_EQ(reading("process.cache.references"), Reading(40));
    EXPECT_EQ(reading("process.cache.misses"), Reading(5));
    EXPECT_EQ(reading("process.branches"), Reading(600));
    EXPECT_EQ(reading("process.branches.misses"), Reading(7));
    EXPECT_EQ(reading("process.cycles.stalled", "frontend"), Reading(80));
    EXPECT_EQ(whyMissing(reading("process.cycles.stalled", "backend")),
              "unsupported: this CPU does not count stalled-cycles-backend");
    EXPECT_EQ(batch.status("counters")->problem, std::nullopt);
}

TEST_F(Counters, OnAHybridCpuTheCoreTypesAreAddedAndNotScaled)
{
    makeHybrid();
    answer = [](const TaskEvent& event) {
        return event.config == (slowCore | PERF_COUNT_HW_CACHE_MISSES) ? std::errc::invalid_argument : std::errc{};
    };
    collect();
    count(self.id, fastCore | cycles, {3000, 1s, 750ms});
    count(self.id, slowCore | cycles, {500, 1s, 250ms});
    count(self.id, fastCore | instructions, {3000, 1s, 375ms}); // These two also take turns with other events.
    count(self.id, slowCore | instructions, {500, 1s, 125ms});
    collect();
    EXPECT_EQ(reading("process.cycles"), Reading(3500));
    EXPECT_EQ(reading("process.instructions"), Reading(7000, Qualifier::Approximate));
    EXPECT_EQ(reading("process.ipc"), Reading(2, Qualifier::Approximate));
    EXPECT_EQ(whyMissing(reading("process.cache.misses")), "partial: only some types of core count cache-misses");
}

TEST_F(Counters, AMachineWithNoneSaysSo)
{
    answer = [](const TaskEvent& event) {
        return event.type == PERF_TYPE_HARDWARE ? std::errc::no_such_file_or_directory : std::errc{};
    };
    collect();
    EXPECT_EQ(whyMissing(reading("process.ipc")), "unsupported: this machine has no hardware counters");
    EXPECT_EQ(batch.status("counters")->problem, GapReason::Unsupported);
}

TEST_F(Counters, WhereKernelModeIsDeniedUserModeIsCountedAndNamed)
{
    answer = [](const TaskEvent& event) { return event.userOnly ? std::errc{} : std::errc::permission_denied; };
    collect();
    count(self.id, cycles, {2000, 1s, 1s});
    collect();
    EXPECT_EQ(reading("process.cycles"), Reading(2000));
    EXPECT_EQ(batch.measurements.at(0).method.name, "perf events, user mode only");
}

TEST_F(Counters, ARefusalOfAllEventsHasARemedy)
{
    answer = [](const TaskEvent&) { return std::errc::permission_denied; };
    collect();
    EXPECT_TRUE(whyMissing(reading("process.cycles")).starts_with("denied"));
    EXPECT_NE(batch.status("counters")->remedy, "");
}

TEST_F(Counters, AnotherUsersProcessIsDenied)
{
    answer = [](const TaskEvent& event) { return event.thread == 0 ? std::errc{} : std::errc::permission_denied; };
    collect();
    EXPECT_EQ(whyMissing(reading("process.ipc")), "denied: the process's events may not be counted");
    EXPECT_EQ(batch.status("counters")->problem, GapReason::Partial);
}

TEST_F(Counters, IdsOfAnotherProcNeverReachTheKernel)
{
    tree.remove("/proc");
    collect();
    EXPECT_TRUE(opened.empty());
    EXPECT_EQ(batch.status("counters")->problem, GapReason::Unsupported);
}

constexpr int pagesTouched = 4096;

void touchPages()
{
    const auto page = static_cast<std::size_t>(getpagesize());
    void* memory = mmap(nullptr, pagesTouched * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(memory, pagesTouched * page, MADV_NOHUGEPAGE);
    for (std::size_t index = 0; index < pagesTouched; ++index) {
        static_cast<volatile char*>(memory)[index * page] = 1;
    }
    munmap(memory, pagesTouched * page);
}

double ownFaults()
{
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return static_cast<double>(usage.ru_minflt + usage.ru_majflt);
}

TEST_F(Counters, TheRealKernelCountsOldAndNewThreadsOnceAndNoChildren)
{
    // Page faults stand in for each hardware event: the software PMU has them, and getrusage knows their number.
    calls = {.open = [](TaskEvent event) {
        event.type = TaskEvent::software;
        event.config = PERF_COUNT_SW_PAGE_FAULTS;
        return openTaskCounter(event);
    }};
    std::latch counting(1);
    std::thread old([&] {
        counting.wait();
        touchPages();
        std::thread(touchPages).join();
    });
    collect();
    const double before = ownFaults();
    counting.count_down();
    old.join();
    if (const SourceStatus* status = batch.status("counters"); status->problem) {
        GTEST_SKIP() << "needs privilege: " << status->detail;
    }
    std::thread(touchPages).join();
    const pid_t child = fork();
    if (child == 0) {
        touchPages();
        _exit(0);
    }
    ASSERT_EQ(waitpid(child, nullptr, 0), child);
    const double faults = ownFaults() - before;
    collect();
    EXPECT_GE(faults, 3 * pagesTouched);
    EXPECT_NEAR(reading("process.cycles").value().value_or(0), faults, pagesTouched / 4.0);
}

class CountersOfAJob : public SimulatedPmu {
protected:
    CountersOfAJob()
    {
        tree.writeProcess(job);
        addThread(100);
        addThread(101);
    }

    void addThread(Pid thread) const { tree.write(fmt::format("/proc/100/task/{}/stat", thread), ""); }
    void start()
    {
        counters.emplace(tree.root(), calls, CounterSupport{.coreTypes = {0}}, job.id());
        read();
    }
    ProcessCounters::Rates read()
    {
        clock->advance(1s);
        return counters->read({tree.root(), clock}, calls);
    }

    FakeTask job{.pid = 100};
    std::optional<ProcessCounters> counters;
};

TEST_F(CountersOfAJob, EachThreadAndIntervalIsScaledByItself)
{
    start();
    count(100, cycles, {1000, 1s, 1s});
    count(101, cycles, {100, 1s, 250ms});
    EXPECT_EQ(read()[0], Reading(1400, Qualifier::Approximate));
    count(101, cycles, {100, 1s, 1s});
    EXPECT_EQ(read()[0], Reading(100));
}

TEST_F(CountersOfAJob, NotRunningIsZeroButNoTurnOnTheCountersIsAGap)
{
    start();
    EXPECT_EQ(read()[0], Reading(0.0));
    count(100, cycles, {0, 1s, 0s});
    EXPECT_EQ(whyMissing(*read()[0]), "failed: the event got no turn on the CPU's counters");
}

TEST_F(CountersOfAJob, CountersThatStandStillWhileItRunsAreAGap)
{
    start();
    job.cpu += 100;
    tree.writeProcess(job);
    EXPECT_TRUE(whyMissing(*read()[0]).starts_with("failed: the kernel took the counters off"));
    EXPECT_TRUE(counters->detached());
}

TEST_F(CountersOfAJob, ThreadsThatComeAndGoWhileTheyAreOpenedCountOnce)
{
    answer = [this](const TaskEvent& event) {
        addThread(102);
        return event.thread == 101 ? std::errc::no_such_process : std::errc{};
    };
    start();
    count(100, cycles, {1000, 1s, 1s});
    count(102, cycles, {200, 1s, 1s});
    EXPECT_EQ(read()[0], Reading(1200));
}

TEST_F(CountersOfAJob, IfThreadsNeverStopComingTheCountIsALowerBound)
{
    answer = [this, next = 200](const TaskEvent& event) mutable {
        if (event.thread == 100) {
            addThread(next++);
        }
        return std::errc{};
    };
    start();
    count(100, cycles, {1000, 1s, 1s});
    EXPECT_EQ(read()[0], Reading(1000, Qualifier::LowerBound));
}

TEST_F(CountersOfAJob, WhenDescriptorsRunShortTheFirstEventsAreWholeAndSomeAreLeftFree)
{
    for (Pid thread = 102; thread < 150; ++thread) {
        addThread(thread);
    }
    rlimit usual{};
    getrlimit(RLIMIT_NOFILE, &usual);
    const rlimit tight{300, usual.rlim_max};
    ASSERT_EQ(setrlimit(RLIMIT_NOFILE, &tight), 0);
    start();
    setrlimit(RLIMIT_NOFILE, &usual);

    count(149, instructions, {1000, 1s, 1s});
    const auto rates = read();
    EXPECT_EQ(rates[1], Reading(1000));
    EXPECT_EQ(whyMissing(*rates.back()), "failed: too few descriptors are left for a counter on every thread");
    EXPECT_LE(opened.rbegin()->first, 300 - 128);
}

} // namespace
} // namespace loadline::test

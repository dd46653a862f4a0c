#include "core/collect/host/host_collector.h"
#include "core/collect/process/identify.h"
#include "core/collect/process/process_source.h"
#include "core/collect/thread/thread_collector.h"
#include "core/collect/windows/collectors.h"
#include "tests/support/manual_clock.h"
#include "tests/unit/windows/simulated_windows.h"

#include <gtest/gtest.h>

namespace loadline {
namespace {

using namespace std::chrono_literals;
using test::SimulatedProcess;
using test::SimulatedThread;

constexpr std::uint64_t all48 = (std::uint64_t{1} << 48) - 1;

class Windows : public testing::Test {
protected:
    Windows()
    {
        windows = {.layout = {.groups = {all48, all48}, .topology = {48, 2, 2}},
                   .cpus = std::vector<ProcessorTimes>(96)};
        job = start(100, 8);
    }

    TaskId startedNow(Pid id)
    {
        clock->advance(1ms);
        return {id, std::chrono::floor<std::chrono::milliseconds>(clock->sinceBoot())};
    }

    SimulatedThread& addThread(SimulatedProcess& process, Pid id)
    {
        return *process.threads.emplace_back(
            std::make_shared<SimulatedThread>(SimulatedThread{.id = startedNow(id), .affinity = {0, all48}}));
    }

    std::shared_ptr<SimulatedProcess> start(Pid id, Pid parent)
    {
        auto process = std::make_shared<SimulatedProcess>();
        process->listed = {.id = startedNow(id), .parent = parent, .name = "job.exe", .workingSet = 1 << 20};
        addThread(*process, id + 4);
        return windows.processes[id] = process;
    }

    void watch(const SimulatedProcess& process) { source.configure({.processes = {process.listed.id}}, false); }

    /// Ticks lie on whole seconds. The first is the baseline.
    void tick()
    {
        clock->advance(1s - clock->monotonic() % 1s);
        batch = {};
        const bool baseline = ticks++ == 0;
        const Tick next{.baseline = baseline, .interval = 1s, .watched = source.collect(baseline, 1min, batch)};
        for (const auto& collector : collectors) {
            collector->collect(next, batch);
        }
        watched.clear();
        for (const WatchedProcess& process : next.watched) {
            watched.push_back(process.id.id);
        }
    }

    Reading reading(MetricId id, const Subject& subject) const
    {
        const Reading* found = batch.find(id, subject);
        return found != nullptr ? *found : Gap{GapReason::Late, "not in the batch", {}};
    }
    double value(MetricId id, const Subject& subject) const { return reading(id, subject).value().value_or(-1); }

    bool happened(Event::Kind kind, const Subject& subject) const
    {
        return std::ranges::any_of(batch.events, [&](const Event& event) {
            return event.kind == kind && event.process == subject.process && event.thread == subject.thread;
        });
    }

    static Subject of(const SimulatedProcess& process, std::string part = {})
    {
        return {.process = process.listed.id, .part = std::move(part)};
    }
    Subject of(const SimulatedThread& thread) const { return {.process = job->listed.id, .thread = thread.id}; }

    test::SimulatedWindows& windows = test::simulatedWindows();
    std::shared_ptr<test::ManualClock> clock = std::make_shared<test::ManualClock>();
    Machine machine{FileRoot(), clock};
    ProcessSource source{machine};
    std::array<std::unique_ptr<Collector>, 3> collectors{makeThreadCollector(machine), makeHostCollector(machine),
                                                         makeAffinityCollector(machine)};
    std::shared_ptr<SimulatedProcess> job;
    std::vector<Pid> watched;
    Batch batch;
    int ticks = 0;
};

TEST_F(Windows, ATreeCountsAChildFromItsStartToItsExit)
{
    job->listed.cpu = 1h;
    watch(*job);
    tick();
    const auto child = start(200, 100);
    job->listed.cpu += 250ms;
    child->listed.cpu = 500ms;
    tick();
    EXPECT_DOUBLE_EQ(value("process.cpu", of(*job)), 25);
    EXPECT_DOUBLE_EQ(value("process.cpu", of(*child)), 50);
    EXPECT_EQ(reading("tree.cpu", of(*job)), Reading(75, Qualifier::LowerBound));
    EXPECT_TRUE(happened(Event::Kind::Start, of(*child)));

    child->listed.cpu += 125ms;
    child->exited = true;
    tick();
    EXPECT_DOUBLE_EQ(value("tree.cpu", of(*job)), 12.5);
    EXPECT_TRUE(happened(Event::Kind::Exit, of(*child)));

    job->listed.cpu += 250ms;
    tick();
    EXPECT_DOUBLE_EQ(value("tree.cpu", of(*job)), 25);
}

TEST_F(Windows, AProcessIsNotTheParentOfThoseThatAnEarlierOneWithItsIdStarted)
{
    start(200, 100);
    job = start(100, 8);
    start(300, 100);
    watch(*job);
    tick();
    EXPECT_EQ(watched, (std::vector{100, 300}));
}

TEST_F(Windows, AnotherProcessWithAWatchedIdIsNotWatched)
{
    job->refused = true; // So no handle keeps its id from being reused.
    watch(*job);
    tick();
    start(100, 8)->listed.cpu = 1s;
    start(200, 100);
    tick();
    EXPECT_TRUE(watched.empty());
    EXPECT_TRUE(happened(Event::Kind::Exit, of(*job)));
    EXPECT_TRUE(source.namedProcessesEnded(true));
}

TEST_F(Windows, ACommandThatExitsBeforeTheFirstTickStillTellsItsTimeAndItsChildren)
{
    tick();
    const auto command = start(200, 8);
    start(300, 200);
    command->listed.cpu = 125ms;
    command->exited = true;
    watch(*command);
    tick();
    EXPECT_DOUBLE_EQ(value("process.cpu", of(*command)), 12.5);
    EXPECT_TRUE(happened(Event::Kind::Exit, of(*command)));
    tick();
    EXPECT_EQ(watched, std::vector{300});
}

TEST_F(Windows, AnotherUsersProcessIsMeasuredAndItsThreadsAreCounted)
{
    job->refused = true;
    job->threads[0]->refused = true;
    addThread(*job, 108).refused = true;
    job->listed.privateBytes = 12345;
    EXPECT_EQ(requireProcess(machine.root, 100), job->listed.id);
    source.configure({.names = {"job"}}, false);
    tick();
    job->listed.cpu += 1500ms;
    tick();
    EXPECT_DOUBLE_EQ(value("process.cpu", of(*job)), 150);
    EXPECT_EQ(value("process.memory.private", of(*job)), 12345);
    EXPECT_EQ(reading("process.memory.peak", of(*job)).gap()->reason, GapReason::Unsupported); // It was left at 0.
    EXPECT_EQ(value("process.threads.unreadable", of(*job)), 2);
    EXPECT_EQ(batch.status("thread")->problem, GapReason::Partial);
    EXPECT_EQ(reading("process.cpu.affinity", of(*job)).gap()->reason, GapReason::Denied);

    job->threads[0]->refused = false;
    job->threads[0]->times.user = 1h;
    tick();
    EXPECT_EQ(value("process.threads.unreadable", of(*job)), 1);
    EXPECT_EQ(batch.find("thread.cpu", of(*job->threads[0])), nullptr); // Its past is not this second's work.
}

TEST_F(Windows, AListThatFailsGivesGapsAndNoOldValues)
{
    watch(*job);
    tick();
    windows.listingError = std::make_error_code(std::errc::not_enough_memory);
    tick();
    for (const MetricId id : std::initializer_list<MetricId>{"process.cpu", "process.memory.rss", "process.threads"}) {
        EXPECT_EQ(reading(id, of(*job)).gap()->reason, GapReason::Failed) << id.text();
    }
    EXPECT_EQ(batch.status("process")->problem, GapReason::Failed);
}

TEST_F(Windows, AThreadThatTakesOverAnIdIsAnotherThread)
{
    SimulatedThread& first = addThread(*job, 108);
    first.times = {10s, 5s};
    first.cycles = 7'000;
    watch(*job);
    tick();
    first.times = {10s + 250ms, 5s + 125ms};
    first.cycles += 3'000;
    first.exited = true;
    SimulatedThread& second = addThread(*job, 108);
    second.times.user = 500ms;
    tick();
    EXPECT_DOUBLE_EQ(value("thread.cpu", of(first)), 37.5);
    EXPECT_DOUBLE_EQ(value("thread.cpu.user", of(first)), 25);
    EXPECT_DOUBLE_EQ(value("thread.cpu.system", of(first)), 12.5);
    EXPECT_DOUBLE_EQ(value("thread.cycles", of(first)), 3'000);
    EXPECT_TRUE(happened(Event::Kind::Exit, of(first)));
    EXPECT_DOUBLE_EQ(value("thread.cpu", of(second)), 50);
    EXPECT_TRUE(happened(Event::Kind::Start, of(second)));
}

TEST_F(Windows, CpusAreNumberedAcrossProcessorGroups)
{
    EXPECT_EQ(describeHost(machine).logicalCpus, 96);
    job->threads[0]->affinity = {0, 0b11};
    addThread(*job, 108).affinity = {1, std::uint64_t{0b1011} << 16};
    watch(*job);
    tick();
    windows.cpus.assign(96, {.idle = 1s});
    windows.cpus[64] = {960ms, 40ms};
    tick();
    EXPECT_EQ(reading("process.cpu.affinity", of(*job, "0-1,64-65,67")), Reading(5));
    EXPECT_EQ(value("tree.cpu.limit", of(*job)), 500);
    EXPECT_DOUBLE_EQ(value("cpu.utilization", {.part = "cpu64"}), 96);
    EXPECT_DOUBLE_EQ(value("cpu.utilization", {}), 1);
}

TEST_F(Windows, AnUnpinnedThreadSpansTheGroupsOfItsProcess)
{
    job->groups = {0}; // Windows 10
    watch(*job);
    tick();
    EXPECT_EQ(reading("process.cpu.affinity", of(*job, "0-47")), Reading(48));
    job->groups = {0, 1}; // Windows 11
    tick();
    EXPECT_EQ(reading("process.cpu.affinity", of(*job, "0-95")), Reading(96, Qualifier::Approximate));
}

} // namespace
} // namespace loadline

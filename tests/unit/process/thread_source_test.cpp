#include "core/collect/thread/thread_collector.h"
#include "tests/unit/sampling/sampler_fixture.h"

namespace loadline::test {
namespace {

using namespace std::chrono_literals;

class Threads : public SamplerTest {
protected:
    void watchJob()
    {
        putProcess(job);
        putThread(job.pid, job, 1ms);
        settings.watch.processes = {job.id()};
        start({{.source = "thread", .make = makeThreadCollector}});
    }
    Subject of(const FakeTask& thread) const { return {.process = job.id(), .thread = thread.id()}; }

    FakeTask job{.pid = 100, .threads = 2};
    FakeTask loader{.pid = 105, .name = "loader", .started = 150};
};

TEST_F(Threads, SharesComeFromNanosecondCounters)
{
    putThread(job.pid, loader, 10s, 1s);
    watchJob();
    putThread(job.pid, loader, 10s + 78800us, 1s + 25ms);
    tick(250ms);
    EXPECT_EQ(value("thread.cpu", of(loader)), 31.52);
    EXPECT_EQ(value("thread.wait", of(loader)), 10);
    EXPECT_EQ(value("thread.cpu.time", of(loader)), 10.079);
    EXPECT_EQ(directory.thread(loader.id())->name, "loader");
}

/// A starved thread's counters stand still until the kernel adds its whole wait, when it gets a CPU.
class Starvation : public Threads {
protected:
    void put(char state, Nanoseconds running, Nanoseconds waiting)
    {
        loader.state = state;
        putThread(job.pid, loader, running, waiting);
    }
    std::vector<double> waits(int ticks)
    {
        std::vector<double> shares;
        while (std::ssize(shares) < ticks) {
            tick();
            shares.push_back(value("thread.wait", of(loader)).value_or(-1));
        }
        return shares;
    }

    using Shares = std::vector<double>;
};

TEST_F(Starvation, IsBookedWhileItLastsAndNotAgain)
{
    put('S', 10s, 1s);
    watchJob();
    put('R', 11s, 1s);
    EXPECT_EQ(waits(5), (Shares{0, 100, 100, 100, 100}));
    put('S', 11100ms, 5300ms);
    EXPECT_EQ(waits(3), (Shares{30, 0, 0}));
}

TEST_F(Starvation, APartThatTheKernelAddsOnAMigrationCountsOnce)
{
    put('S', 10s, 1s);
    watchJob();
    put('R', 11s, 1s);
    EXPECT_EQ(waits(3), (Shares{0, 100, 100}));
    put('R', 11s, 3500ms);
    EXPECT_EQ(waits(1), (Shares{100}));
    put('S', 11100ms, 4200ms);
    EXPECT_EQ(waits(2), (Shares{20, 0}));
}

TEST_F(Starvation, ThePartFromBeforeTheRecordingIsLeftOut)
{
    put('R', 10s, 1s);
    watchJob();
    EXPECT_EQ(waits(2), (Shares{100, 100}));
    put('S', 10400ms, 31s);
    EXPECT_EQ(waits(3), (Shares{60, 0, 0}));
}

TEST_F(Starvation, OfASleeperThatWasWokenIsFoundOnceTheMachineHasWaiters)
{
    tree.write("/proc/loadavg", "0.20 0.18 0.12 1/80 105\n");
    put('S', 10s, 1s);
    watchJob();
    EXPECT_EQ(waits(2), (Shares{0, 0}));
    tree.write("/proc/loadavg", "0.20 0.18 0.12 3/80 105\n");
    put('R', 10s, 1s);
    EXPECT_EQ(waits(4), (Shares{0, 100, 100, 100}));
    EXPECT_EQ(value("thread.state", {.process = job.id(), .thread = loader.id(), .part = "running"}), 100);
    put('S', 10010ms, 4500ms);
    EXPECT_EQ(waits(2), (Shares{50, 0}));
}

TEST_F(Starvation, SleepersAreLeftAloneWhileNoTaskWaitsForACpu)
{
    tree.write("/proc/loadavg", "9.20 9.18 9.12 9/80 105\n");
    tree.write("/proc/pressure/cpu", "some avg10=0.00 avg60=0.00 avg300=0.00 total=500\nfull total=0\n");
    put('S', 10s, 1s);
    watchJob();
    put('R', 10s, 1s); // Only a read that should not happen could find this.
    EXPECT_EQ(waits(3), (Shares{0, 0, 0}));
    tree.write("/proc/pressure/cpu", "some avg10=0.00 avg60=0.00 avg300=0.00 total=125500\nfull total=0\n");
    EXPECT_EQ(waits(2), (Shares{0, 100}));
}

TEST_F(Starvation, IsNotSeenInAThreadThatRunsOnATicklessCpu)
{
    tree.write("/sys/devices/system/cpu/nohz_full", "0-3\n");
    put('R', 10s, 1s);
    watchJob();
    for (int quarter = 1; quarter <= 12; ++quarter) {
        put('R', 10s + quarter / 4 * 1s, 1s);
        tick(250ms);
        EXPECT_EQ(value("thread.wait", of(loader)), 0);
    }
}

TEST_F(Threads, TicksStandInForASchedstatThatIsMissingOrZero)
{
    FakeTask zeroed{.pid = 106, .cpu = 40};
    loader.cpu = 40;
    job.threads = 3;
    putThread(job.pid, loader, std::nullopt);
    putThread(job.pid, zeroed, 0s);
    watchJob();
    loader.cpu = zeroed.cpu = 65;
    putThread(job.pid, loader, std::nullopt);
    putThread(job.pid, zeroed, 0s);
    tick();
    for (const FakeTask& thread : {loader, zeroed}) {
        EXPECT_EQ(sample("thread.cpu", of(thread))->reading, Reading(25, Qualifier::Approximate));
        EXPECT_EQ(gap("thread.wait", of(thread)), GapReason::Unsupported);
    }
}

TEST_F(Threads, ThoseBornBetweenTheProcessScanAndTheThreadScanHaveAFirstReading)
{
    const auto collector = makeThreadCollector({tree.root(), clock});
    putThread(job.pid, job, 1ms);
    Batch batch;
    collector->collect({.baseline = true, .watched = {{.id = job.id(), .threads = 1}}}, batch);
    clock->advance(400ms);
    const FakeTask child{.pid = 101, .started = now()};
    loader.started = now();
    clock->advance(100ms);
    collector->collect({.interval = 500ms, .watched = {{.id = job.id(), .threads = 1}}}, batch);

    clock->advance(500ms);
    putThread(child.pid, child, 300ms);
    putThread(job.pid, loader, 150ms);
    batch = {};
    collector->collect({.interval = 500ms,
                        .watched = {{.id = job.id(), .threads = 2}, {.id = child.id(), .newborn = true, .threads = 1}}},
                       batch);
    const auto cpuOf = [&](const Subject& thread) {
        const Reading* found = batch.find("thread.cpu", thread);
        return found != nullptr ? found->value().value_or(-1) : -1;
    };
    EXPECT_NEAR(cpuOf({.process = child.id(), .thread = child.id()}), 50, 1);
    EXPECT_NEAR(cpuOf(of(loader)), 25, 1);
}

TEST_F(Threads, OneThatReplacesAnotherBetweenTicksIsSeenFromItsBirth)
{
    putThread(job.pid, loader, 10s);
    watchJob();
    tick();
    endThread(job.pid, loader.pid);
    const FakeTask successor{.pid = 107, .started = now() + 20};
    putThread(job.pid, successor, 300ms);
    tick();
    EXPECT_TRUE(hasEvent(Event::Kind::Exit, job.id(), loader.id()));
    EXPECT_TRUE(hasEvent(Event::Kind::Start, job.id(), successor.id()));
    EXPECT_EQ(value("thread.cpu", of(successor)), 30);
}

TEST_F(Threads, AnExecAfterTheProcessWasReadGivesTheMainThreadNoSpike)
{
    putThread(job.pid, loader, 10s);
    watchJob();
    tick();
    endThread(job.pid, loader.pid);
    putThread(job.pid, job, 10100ms);
    tick(250ms);
    EXPECT_EQ(value("thread.cpu", of(job)), std::nullopt);
    putThread(job.pid, job, 10125ms);
    tick(250ms);
    EXPECT_EQ(value("thread.cpu", of(job)), 10);
}

TEST_F(Threads, TheMainThreadLivesOnAfterAnExecThatWasSeenHalfway)
{
    putThread(job.pid, loader, 10s);
    watchJob();
    tick();
    FakeTask killed = job;
    killed.state = 'Z';
    killed.flags |= 0x400; // PF_SIGNALED
    killed.cpu = 1;
    putProcess(killed);
    putThread(job.pid, killed, 1ms);
    tick();
    EXPECT_FALSE(hasEvent(Event::Kind::Exit, job.id(), job.id()));

    job.threads = 1;
    job.cpu = 2;
    putProcess(job);
    endThread(job.pid, loader.pid);
    putThread(job.pid, job, 10100ms);
    tick();
    putThread(job.pid, job, 10125ms);
    tick(250ms);
    EXPECT_EQ(value("thread.cpu", of(job)), 10);
}

TEST_F(Threads, TimeThatTheKernelAddsLateIsNotTakenForAnExec)
{
    putThread(job.pid, loader, 10s);
    watchJob();
    tick();
    putThread(job.pid, job, 376ms);
    tick(250ms);
    EXPECT_EQ(value("thread.cpu", of(job)), 100);
    tick(250ms);
    EXPECT_EQ(value("thread.cpu", of(job)), 50);
}

TEST_F(Threads, ThoseThatCannotBeReadAreCounted)
{
    tree.write("/proc/100/task/105/stat", "nonsense");
    watchJob();
    tick();
    EXPECT_EQ(value("process.threads.unreadable", {.process = job.id()}), 1);
    EXPECT_EQ(status("thread").problem, GapReason::Partial);

    putThread(job.pid, loader, 10s);
    tick();
    EXPECT_EQ(value("process.threads.unreadable", {.process = job.id()}), 0);
    EXPECT_EQ(value("thread.cpu", of(loader)), std::nullopt); // Its ten seconds were not used in this tick.
}

TEST_F(Threads, ANewNameIsPickedUp)
{
    putThread(job.pid, loader, 10s);
    watchJob();
    loader.name = "renamed";
    putThread(job.pid, loader, 10100ms);
    tick();
    EXPECT_EQ(directory.thread(loader.id())->name, "renamed");
}

} // namespace
} // namespace loadline::test

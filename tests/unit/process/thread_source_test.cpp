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

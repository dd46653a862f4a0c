#include "core/collect/process/disk_meter.h"
#include "core/collect/pss/pss_collector.h"
#include "core/collect/thread/thread_collector.h"
#include "tests/support/unprivileged.h"
#include "tests/unit/sampling/sampler_fixture.h"

#include <fmt/format.h>

#include <filesystem>

namespace loadline::test {
namespace {

using namespace std::chrono_literals;
namespace fs = std::filesystem;

DiskAccount accountAt(DiskBytes counters)
{
    DiskAccount account;
    account.advanceTo(counters);
    return account;
}

TEST(DiskAccount, AReapedChildMayShowOneTickLater)
{
    DiskAccount parent = accountAt({0, 0});
    parent.inherit(accountAt({500, 900}));
    EXPECT_EQ(parent.advanceTo({0, 10}), (DiskBytes{0, 10}));
    EXPECT_EQ(parent.advanceTo({520, 910}), (DiskBytes{20, 0}));
}

TEST(DiskAccount, AChildThatNobodyWaitedForHidesNothing)
{
    DiskAccount parent = accountAt({0, 0});
    parent.inherit(accountAt({0, 900}));
    EXPECT_EQ(parent.advanceTo({0, 100}), (DiskBytes{0, 100}));
    EXPECT_EQ(parent.advanceTo({0, 200}), (DiskBytes{0, 100}));
    EXPECT_EQ(parent.advanceTo({0, 5200}), (DiskBytes{0, 5000}));
}

TEST(DiskAccount, AGrandchildThatHadNotShownInItsParentIsPassedOn)
{
    DiskAccount child = accountAt({0, 30});
    child.inherit(accountAt({0, 900}));
    child.advanceTo({0, 30});
    DiskAccount parent = accountAt({0, 0});
    parent.inherit(child);
    EXPECT_EQ(parent.advanceTo({0, 935}), (DiskBytes{0, 5}));
}

TEST(UncountedTraffic, IsAWaitForFilesWhileTheCounterStandsStill)
{
    UncountedTraffic traffic;
    EXPECT_FALSE(traffic.isPresent(0, 250ms));
    EXPECT_FALSE(traffic.isPresent(4096, 250ms));
    for (int tick = 0; tick < 4; ++tick) { // The disk may still be at work on those bytes.
        traffic.noteFileWait();
        EXPECT_FALSE(traffic.isPresent(0, 250ms));
    }
    traffic.noteFileWait();
    EXPECT_TRUE(traffic.isPresent(0, 250ms));
    EXPECT_TRUE(traffic.isPresent(0, 2s));
    EXPECT_FALSE(traffic.isPresent(0, 2s));
}

class Family : public SamplerTest {
protected:
    Family()
    {
        putProcess(job);
        putProcess(child);
        putIo(job, 7000, 8000);
        putIo(child, 300, 400);
        settings.watch.processes = {job.id()};
    }

    void putIo(const FakeTask& process, int read, int written) const
    {
        tree.write(fmt::format("/proc/{}/io", process.pid),
                   fmt::format("rchar: 99999\nwchar: 99999\nsyscr: 1\nsyscw: 1\nread_bytes: {}\nwrite_bytes: {}\n"
                               "cancelled_write_bytes: 5\n",
                               read, written));
    }

    /// Leaves `file` the only one that an unprivileged user cannot read.
    void deny(std::string_view file) const
    {
        fs::permissions(tree.path(), fs::perms::all);
        fs::permissions(tree.path(file), fs::perms::none);
    }

    Reading reading(MetricId metricId, const FakeTask& process) const
    {
        const Sample* found = sample(metricId, of(process));
        return found != nullptr ? found->reading : Reading(-1);
    }

    FakeTask job{.pid = 100};
    FakeTask child{.pid = 101, .name = "child", .parent = 100, .started = 200};
};

using Disk = Family;
using MemoryByKind = Family;

TEST_F(Disk, RatesAreOfStorageAndLeaveOutThePast)
{
    start();
    putIo(job, 7100, 8200);
    putIo(child, 310, 420);
    tick(500ms);
    EXPECT_EQ(reading("process.disk.read", job), 200);
    EXPECT_EQ(reading("process.disk.write", job), 400);
    EXPECT_EQ(reading("tree.disk.read", job), 220);
    EXPECT_EQ(reading("tree.disk.write", job), 440);
}

TEST_F(Disk, ReadsThatTheKernelLeavesOutAreEstimatedWhileTheProcessWaitsForFiles)
{
    int step = 0;
    const auto readWhileWaitingIn = [&](std::string_view function) {
        ++step;
        putThread(job.pid, job, step * 1ms);
        tree.write("/proc/100/task/100/wchan", function);
        tree.write("/proc/100/io", fmt::format("rchar: {}\nwchar: 0\nread_bytes: 0\nwrite_bytes: 0\n", step * 65536));
    };
    readWhileWaitingIn("pipe_read");
    start({{.source = "thread", .make = makeThreadCollector}});
    for (const auto* function : {"pipe_read", "pipe_read", "request_wait_answer"}) {
        readWhileWaitingIn(function);
        tick();
        EXPECT_EQ(reading("tree.disk.read", job), 0);
    }
    readWhileWaitingIn("request_wait_answer");
    tick();
    EXPECT_EQ(reading("process.disk.read", job), Reading(65536, Qualifier::Approximate));
    EXPECT_EQ(reading("tree.disk.read", job), Reading(65536, Qualifier::Approximate));
    EXPECT_EQ(reading("process.disk.write", job), Reading(0, Qualifier::LowerBound));
    EXPECT_EQ(reading("process.disk.read", child), 0);
}

TEST_F(Disk, UncountedTrafficIsNoBareZeroJustAfterSomeThatWasCounted)
{
    int step = 0;
    const auto copy = [&](int fromStorage) {
        ++step;
        putThread(job.pid, job, step * 1ms);
        tree.write("/proc/100/task/100/wchan", "request_wait_answer");
        tree.write("/proc/100/io", fmt::format("rchar: {0}\nwchar: {0}\nread_bytes: {1}\nwrite_bytes: {1}\n",
                                               step * 65536, fromStorage));
    };
    copy(0);
    start({{.source = "thread", .make = makeThreadCollector}});
    for (const int fromStorage : {0, 0, 4096, 4096}) {
        copy(fromStorage);
        tick();
    }
    EXPECT_EQ(reading("tree.disk.read", job), Reading(0, Qualifier::LowerBound));
    EXPECT_EQ(reading("tree.disk.write", job), Reading(0, Qualifier::LowerBound));
}

TEST_F(Disk, UncountedReadsOfShortLivedChildrenAreEstimatedInTheirParent)
{
    const auto putReads = [this](Pid pid, int byCalls, int fromStorage) {
        tree.write(fmt::format("/proc/{}/io", pid),
                   fmt::format("rchar: {}\nwchar: 0\nread_bytes: {}\nwrite_bytes: 0\n", byCalls, fromStorage));
    };
    putReads(job.pid, 0, 0);
    start({{.source = "thread", .make = makeThreadCollector}});
    int byCalls = 0;
    const auto runReader = [&](Pid pid, int fromStorage) {
        const FakeTask reader{.pid = pid, .parent = 100, .started = now(), .state = 'D'};
        putProcess(reader);
        putThread(pid, reader, 1ms);
        tree.write(fmt::format("/proc/{0}/task/{0}/wchan", pid), "folio_wait_bit_common");
        putReads(pid, 0, fromStorage);
        tick();
        endProcess(pid);
        putReads(job.pid, byCalls += 65536, 65536);
        tick();
        return reading("tree.disk.read", job);
    };
    EXPECT_EQ(runReader(102, 65536), 0); // From a disk, and counted while it lived.
    EXPECT_EQ(runReader(103, 0), Reading(65536, Qualifier::Approximate));
}

TEST_F(Disk, NewbornUnseenAndReapedChildrenCountOnce)
{
    start();
    const FakeTask newborn{.pid = 102, .parent = 100, .started = now()};
    putProcess(newborn);
    putIo(newborn, 0, 50);
    putIo(job, 7000, 8000 + 25); // A child that was never seen.
    tick();
    EXPECT_EQ(reading("process.disk.write", newborn), 50);
    EXPECT_EQ(reading("tree.disk.write", job), 75);

    endProcess(child.pid);
    endProcess(newborn.pid);
    putIo(job, 7000 + 300, 8025 + 400 + 50 + 10);
    tick();
    EXPECT_EQ(reading("tree.disk.read", job), 0);
    EXPECT_EQ(reading("tree.disk.write", job), 10);
    EXPECT_EQ(reading("process.disk.write", job), 10);
}

TEST_F(Disk, ADeniedMemberIsAGapAndMakesItsTreeALowerBound)
{
    deny("/proc/101/io");
    putIo(job, 7000, 8000);
    {
        const Unprivileged user;
        start();
    }
    putIo(job, 7000, 8100);
    {
        const Unprivileged user;
        tick();
    }
    EXPECT_EQ(gap("process.disk.write", of(child)), GapReason::Denied);
    EXPECT_EQ(reading("tree.disk.write", job), Reading(100, Qualifier::LowerBound));

    endProcess(child.pid);
    putIo(job, 7300, 8500);
    tick();
    EXPECT_EQ(reading("tree.disk.write", job), Reading(400, Qualifier::Approximate));
}

TEST_F(Disk, AnUnwatchedChildsWholeLifeIsMarked)
{
    settings.watch.children = false;
    start();
    job.reapedCpu = 100;
    putProcess(job);
    putIo(job, 7300, 8400);
    tick();
    EXPECT_EQ(reading("process.disk.write", job), Reading(400, Qualifier::Approximate));
    EXPECT_EQ(sample("tree.disk.write", of(job)), nullptr);
}

TEST_F(Disk, AMissingOrGarbledFileIsAGap)
{
    tree.remove("/proc/100/io");
    tree.write("/proc/101/io", "rchar: 1\nread_bytes: many\n");
    start();
    tick();
    EXPECT_EQ(gap("process.disk.read", of(job)), GapReason::Unsupported);
    EXPECT_EQ(gap("process.disk.read", of(child)), GapReason::Failed);
    EXPECT_EQ(gap("tree.disk.read", of(job)), GapReason::Unsupported);
}

TEST_F(MemoryByKind, IsSummedOnceASecond)
{
    tree.write("/proc/100/status", "Name:\tjob\nVmRSS:\t70 kB\nRssAnon:\t10 kB\nRssFile:\t20 kB\nRssShmem:\t40 kB\n");
    start();
    tick(500ms);
    EXPECT_EQ(reading("process.memory.anonymous", job), 10 << 10);
    EXPECT_EQ(reading("process.memory.file", job), 20 << 10);
    EXPECT_EQ(reading("process.memory.shared", job), 40 << 10);
    EXPECT_EQ(reading("tree.memory.anonymous", job), (10 + 1024) << 10);
    // The child's status has no such line.
    EXPECT_EQ(reading("tree.memory.file", job), Reading(20 << 10, Qualifier::LowerBound));
    tick(500ms);
    EXPECT_EQ(sample("tree.memory.anonymous", of(job)), nullptr);
    tick(500ms);
    EXPECT_EQ(reading("tree.memory.anonymous", job), (10 + 1024) << 10);
}

TEST_F(MemoryByKind, HugetlbPagesCountAsResidentOnceAProcessHasAny)
{
    const auto putHugetlb = [this](int kibibytes) {
        tree.write("/proc/100/status",
                   fmt::format("Name:\tjob\nVmHWM:\t90 kB\nVmRSS:\t70 kB\nHugetlbPages:\t{} kB\n", kibibytes));
    };
    putHugetlb(0);
    start();
    tick();
    EXPECT_EQ(sample("process.memory.hugetlb", of(job)), nullptr);
    EXPECT_EQ(sample("tree.memory.hugetlb", of(job)), nullptr);

    putHugetlb(4096);
    tick();
    EXPECT_EQ(reading("process.memory.hugetlb", job), 4096 << 10);
    EXPECT_EQ(reading("tree.memory.hugetlb", job), 4096 << 10);
    EXPECT_EQ(reading("process.memory.rss", job), 4166 << 10);

    putHugetlb(0);
    tick();
    EXPECT_EQ(reading("process.memory.hugetlb", job), 0);
    EXPECT_EQ(reading("process.memory.peak", job), 4166 << 10);
}

/// Every look at it takes `step`, and so does whatever is timed with it.
class SteppingClock final : public Clock {
public:
    Nanoseconds monotonic() const override { return now += step; }
    Nanoseconds sinceBoot() const override { return now; }
    WallTime wall() const override { return {}; }

    mutable Nanoseconds now{};
    Nanoseconds step{};
};

class Pss : public Family {
protected:
    Pss()
    {
        putRollup("/proc/100", "Pss: 100 kB\nPss_Dirty: 1 kB\nPss_Anon: 60 kB\nSwapPss: 7 kB\n");
        putRollup("/proc/101", "Pss: 50 kB\nPss_Anon: 30 kB\n");
    }

    void putRollup(const std::string& folder, const std::string& lines) const
    {
        tree.write(folder + "/smaps_rollup",
                   "5582d8792000-7ffe4c5bf000 ---p 0 00:00 0 [rollup]\nRss: 999 kB\n" + lines);
    }

    /// A second later.
    void run()
    {
        time->now += 1s;
        batch = {};
        collector->collect({.interval = 1s, .watched = watched}, batch);
    }

    int runsUntilATreeSum()
    {
        int runs = 0;
        do {
            run();
        } while (++runs < 1000 && batch.find("tree.memory.pss", of(job)) == nullptr);
        return runs;
    }

    Reading found(MetricId metricId, const FakeTask& process) const
    {
        const Reading* each = batch.find(metricId, of(process));
        return each != nullptr ? *each : Reading(-1);
    }

    std::shared_ptr<SteppingClock> time = std::make_shared<SteppingClock>();
    std::unique_ptr<Collector> collector = makePssCollector({tree.root(), time});
    std::vector<WatchedProcess> watched{{.id = job.id(), .root = job.id()}, {.id = child.id(), .root = job.id()}};
    Batch batch;
};

TEST_F(Pss, IsSummedOverTheTreeEveryTwoSeconds)
{
    run();
    EXPECT_EQ(found("process.memory.pss", child), 50 << 10);
    EXPECT_EQ(found("process.memory.pss.anonymous", child), 30 << 10);
    EXPECT_EQ(found("tree.memory.pss", job), 150 << 10);
    EXPECT_EQ(found("tree.memory.pss.anonymous", job), 90 << 10);
    EXPECT_EQ(runsUntilATreeSum(), 2);
}

TEST_F(Pss, ThePeriodFollowsTheCostButNotOneSlowRound)
{
    time->step = 50ms; // 150 ms for the two processes and their files.
    run();
    EXPECT_EQ(runsUntilATreeSum(), 2);
    const Nanoseconds before = time->now;
    runsUntilATreeSum();
    EXPECT_NEAR(std::chrono::duration<double>(time->now - before).count(), 15, 1.1);
    EXPECT_GE(batch.measurements.front().method.period, 15s);

    time->step = {};
    runsUntilATreeSum();
    EXPECT_EQ(runsUntilATreeSum(), 2);
}

TEST_F(Pss, ASlowTreeIsReadOverSeveralRunsAndSaysSo)
{
    time->step = 300ms;
    EXPECT_EQ(runsUntilATreeSum(), 2);
    EXPECT_EQ(found("tree.memory.pss", job), Reading(150 << 10, Qualifier::Approximate));
}

TEST_F(Pss, ADeniedMemberMakesItsTreeALowerBound)
{
    deny("/proc/101/smaps_rollup");
    const Unprivileged user;
    run();
    ASSERT_TRUE(found("process.memory.pss", child).gap());
    EXPECT_EQ(found("process.memory.pss", child).gap()->reason, GapReason::Denied);
    EXPECT_EQ(found("tree.memory.pss", job), Reading(100 << 10, Qualifier::LowerBound));
}

TEST_F(Pss, HugetlbPagesThatMembersShareCountOnce)
{
    putRollup("/proc/100", "Pss: 100 kB\nShared_Hugetlb: 8192 kB\nPrivate_Hugetlb: 2048 kB\n");
    putRollup("/proc/101", "Pss: 50 kB\nShared_Hugetlb: 8192 kB\nPrivate_Hugetlb: 0 kB\n");
    run();
    EXPECT_EQ(found("process.memory.pss", job), Reading(2148 << 10, Qualifier::LowerBound));
    EXPECT_EQ(found("tree.memory.pss", job), Reading((150 + 2048 + 8192) << 10, Qualifier::LowerBound));
}

TEST_F(Pss, AReusedIdIsNotCounted)
{
    endProcess(child.pid);
    run();
    EXPECT_EQ(batch.find("process.memory.pss", of(child)), nullptr);
    EXPECT_EQ(found("tree.memory.pss", job), 100 << 10);
}

TEST_F(Pss, AnOldKernelGivesTheWholeOnlyAndLoneProcessesHaveNoTree)
{
    watched = {{.id = job.id(), .mainThreadExited = true}};
    putRollup("/proc/100/task/105", "Pss: 80 kB\n");
    run();
    EXPECT_EQ(found("process.memory.pss", job), 80 << 10);
    EXPECT_TRUE(found("process.memory.pss.anonymous", job).gap());
    EXPECT_EQ(batch.find("tree.memory.pss", of(job)), nullptr);
}

} // namespace
} // namespace loadline::test

#include "core/collect/cpu_share.h"
#include "core/collect/process/proc_stat.h"
#include "core/collect/process/tree_account.h"
#include "core/collect/pss/rollup.h"
#include "core/model/text.h"
#include "tests/unit/sampling/sampler_fixture.h"

#include <algorithm>

namespace loadline::test {
namespace {

using namespace std::chrono_literals;
using enum Event::Kind;

class Processes : public SamplerTest {
protected:
    void watchJob()
    {
        putProcess(job);
        settings.watch.processes = {job.id()};
        start();
    }

    /// With other values in some fields, which are numbered as in proc(5).
    void putStat(const FakeTask& task, const std::map<std::size_t, long>& changes) const
    {
        const std::string usual = task.statLine();
        std::string line;
        for (std::size_t number = 1; const std::string_view field : split(usual, ' ')) {
            line += (changes.contains(number) ? std::to_string(changes.at(number)) : std::string(field)) + ' ';
            ++number;
        }
        tree.write("/proc/" + std::to_string(task.pid) + "/stat", line);
    }

    std::vector<Pid> recordedPids() const
    {
        std::vector<Pid> pids;
        for (const auto& [id, process] : directory.processes()) {
            pids.push_back(id.id);
        }
        return pids;
    }

    FakeTask job{.pid = 100, .cpu = 700};
    FakeTask child{.pid = 101, .name = "child", .parent = 100, .started = 200, .cpu = 900};
};

TEST(ProcStat, ANameCannotShiftTheFields)
{
    const FakeTask task{.pid = 7, .name = ") R 1 (\n\xff", .parent = 3, .started = 88012, .cpu = 250, .threads = 4};
    const auto stat = parseProcStat(task.statLine());
    ASSERT_TRUE(stat);
    EXPECT_EQ(stat->name, task.name);
    EXPECT_EQ(stat->id, (TaskId{7, 880120ms}));
    EXPECT_EQ(std::tuple(stat->state, stat->parent, stat->cpu, stat->threads), std::tuple('S', 3, 2500ms, 4));
    EXPECT_FALSE(parseProcStat(task.statLine().substr(0, 40)));
}

TEST(CpuShare, TimeThatCameInALumpIsCarriedForward)
{
    CpuShare share;
    share.restartAt(0ms, 0ms);
    EXPECT_EQ(share.advanceTo(12ms, 10ms), 100);
    EXPECT_EQ(share.advanceTo(15ms, 20ms), 50);
    EXPECT_EQ(share.advanceTo(3ms, 30ms), std::nullopt);
    EXPECT_EQ(share.advanceTo(43ms, 40ms, 1, 20ms), 400); // Too much to be a lump: short-lived threads.
}

TEST(TreeAccount, ADepartureMayShowInReapedTimeOneTickLater)
{
    TreeAccount account;
    account.addDeparture(5s);
    EXPECT_EQ(account.settle(), 0s);
    account.addProgress(0s, 5100ms);
    EXPECT_EQ(account.settle(), 100ms);
}

TEST(TreeAccount, AChildThatNobodyWaitedForDoesNotHideLaterOnes)
{
    TreeAccount account;
    account.addDeparture(5s);
    account.settle();
    account.settle();
    account.addProgress(0s, 1s);
    EXPECT_GE(account.settle(), 980ms);
}

TEST(TreeAccount, TimeThatManyParentsHaveRoundedAwayIsNotCountedAgain)
{
    // 100 shells each reap a child of 9 ms, which their reaped time does not show. Then make reaps the shells.
    TreeAccount account;
    account.addProgress(100 * 9ms, 0s);
    account.addDeparture(100 * 9ms);
    for (int tick = 0; tick < 3; ++tick) {
        account.settle(100);
    }
    account.settle(1);
    account.addProgress(0s, 100 * 9ms);
    EXPECT_EQ(account.settle(1), 900ms);
}

TEST_F(Processes, TreeCpuNeverExceedsTheMachineAndKeepsItsSum)
{
    tree.write("/proc/stat", "cpu  1 0 1 1 0 0 0 0 0 0\ncpu0 0\ncpu1 0\n");
    watchJob();
    job.reapedCpu = 230;
    putProcess(job);
    tick();
    EXPECT_EQ(value("tree.cpu", of(job)), 200);
    tick();
    EXPECT_EQ(value("tree.cpu", of(job)), 30);
}

TEST_F(Processes, AChildOfAParentThatIgnoresSigchldIsNotTakenOffOtherChildren)
{
    const FakeTask grandchild{.pid = 102, .parent = 101, .started = 300, .cpu = 500};
    putProcess(child);
    putProcess(grandchild);
    putStat(child, {{33, 1 << 16}});
    watchJob();
    endProcess(grandchild.pid);
    job.reapedCpu = 40;
    putProcess(job);
    tick();
    EXPECT_EQ(value("tree.cpu", of(job)), 40);
    EXPECT_EQ(sample("tree.cpu", of(job))->reading.qualifier(), Qualifier::LowerBound);
}

TEST_F(Processes, AnOrphanThatWasNeverSeenWithItsParentIsKnownByItsGroupOrItsOutput)
{
    const FakeTask shell{.pid = 50, .name = "shell", .started = 50};
    job.parent = shell.pid;
    putProcess(shell);
    tree.link("/proc/50/fd/2", "/var/log/session");
    tree.link("/proc/100/fd/1", "/data/job.log");
    tree.link("/proc/100/fd/2", "/var/log/session");
    watchJob();
    const auto put = [this](Pid pid, Pid group, long cpu, const char* output) {
        const FakeTask orphan{.pid = pid, .started = now(), .cpu = cpu};
        putProcess(orphan);
        putStat(orphan, {{5, group}, {6, group}});
        tree.link("/proc/" + std::to_string(pid) + "/fd/1", output);
    };
    put(200, job.pid, 1, "/dev/null");   // (worker &)
    put(201, 201, 2, "/data/job.log");   // setsid -f worker
    put(202, shell.pid, 4, "/dev/null"); // The same two, from the shell.
    put(203, 203, 8, "/var/log/session");
    tick();
    EXPECT_EQ(value("tree.cpu", of(job)), 1 + 2);
}

TEST_F(Processes, AJobThatLeadsNoGroupKeepsItsOrphansByTheirOutput)
{
    const FakeTask script{.pid = 50, .name = "script", .started = 50};
    job.parent = script.pid;
    putProcess(script);
    putProcess(job);
    tree.link("/proc/100/fd/1", "/data/job.log");
    const auto put = [this](Pid pid, Pid group, long cpu, const char* output) {
        const FakeTask orphan{.pid = pid, .started = now(), .cpu = cpu};
        putProcess(orphan);
        putStat(orphan, {{5, group}, {6, group}});
        tree.link("/proc/" + std::to_string(pid) + "/fd/1", output);
    };
    put(199, script.pid, 0, "/data/job.log"); // From before the job was watched.
    start();
    tick();
    settings.watch.processes = {job.id()};
    sampler->apply(settings);
    tick();
    put(200, script.pid, 1, "/data/job.log");   // (worker &)
    put(201, 201, 2, "/data/job.log");          // setsid -f worker
    put(202, script.pid, 4, "/data/other.log"); // The script's own.
    put(203, 1, 8, "/data/job.log");            // In the session of a container's PID 1.
    tick();
    EXPECT_EQ(value("tree.cpu", of(job)), 1 + 2 + 8);
}

TEST_F(Processes, AVforkChildHasNoMemoryUntilItRunsExec)
{
    constexpr long forkedWithoutExec = 0x400040;
    const FakeTask forked{.pid = 102, .parent = job.pid, .started = 200};
    for (const FakeTask& task : {job, child, forked}) {
        putProcess(task);
        tree.write("/proc/" + std::to_string(task.pid) + "/smaps_rollup", "[rollup]\nPss: 100 kB\n");
    }
    putStat(child, {{9, forkedWithoutExec}});
    putStat(forked, {{9, forkedWithoutExec}, {24, 200}});
    watchJob();
    tick();
    EXPECT_EQ(sample("process.memory.rss", of(child)), nullptr);
    EXPECT_EQ(value("tree.memory.anonymous", of(job)), 2 << 20);
    EXPECT_FALSE(readRollup(tree.root(), {child.id()}));
    EXPECT_TRUE(readRollup(tree.root(), {forked.id()}));

    putProcess(child);
    tick();
    EXPECT_EQ(value("tree.memory.anonymous", of(job)), 3 << 20);
}

TEST_F(Processes, TheFirstFrameHasRatesAndMemory)
{
    watchJob();
    job.cpu += 20;
    putProcess(job);
    tick(500ms);
    EXPECT_EQ(value("process.cpu", of(job)), 40);
    EXPECT_EQ(sample("process.cpu", of(job))->span, 500ms);
    EXPECT_EQ(sample("process.cpu", of(job))->reading.qualifier(), Qualifier::Approximate);
    EXPECT_EQ(value("process.memory.rss", of(job)), 3 << 20);
    EXPECT_EQ(value("process.memory.peak", of(job)), 4 << 20);
    EXPECT_EQ(value("process.memory.swap", of(job)), 512 << 10);
    EXPECT_EQ(value("process.memory.private", of(job)), 1536 << 10);
    EXPECT_TRUE(frame->events.empty());
}

TEST_F(Processes, AProcessTickedLaterIsNotChargedItsPast)
{
    putProcess(job);
    start();
    tick();
    settings.watch.processes = {job.id()};
    sampler->apply(settings);
    tick();
    EXPECT_EQ(sample("process.cpu", of(job)), nullptr);
    EXPECT_EQ(sample("tree.cpu", of(job)), nullptr);
    job.cpu += 10;
    putProcess(job);
    tick();
    EXPECT_EQ(value("tree.cpu", of(job)), 10);
}

TEST_F(Processes, TreeCpuCountsNewbornUnseenAndReapedChildrenOnce)
{
    watchJob();
    clock->advance(300ms);
    child.started = now();
    child.cpu = 50;
    putProcess(child);
    job.reapedCpu = 25; // Children that were never seen.
    putProcess(job);
    tick(700ms);
    EXPECT_EQ(value("process.cpu", of(child)), 50);
    EXPECT_EQ(value("tree.cpu", of(job)), 75);
    ASSERT_TRUE(hasEvent(Start, child.id()));
    EXPECT_EQ(frame->events.front().time, 300ms);

    endProcess(child.pid);
    job.reapedCpu += 50 + 10;
    putProcess(job);
    tick();
    EXPECT_EQ(value("tree.cpu", of(job)), 10);
    EXPECT_TRUE(hasEvent(Exit, child.id()));
}

TEST_F(Processes, AnExcludedChildHasNoSeriesAndMakesNoSpikeWhenReaped)
{
    putProcess(child);
    settings.watch.excluded = {child.id()};
    watchJob();
    tick();
    EXPECT_EQ(directory.process(child.id()), nullptr);
    endProcess(child.pid);
    job.reapedCpu = child.cpu;
    putProcess(job);
    tick();
    EXPECT_EQ(value("tree.cpu", of(job)), 0);
}

TEST_F(Processes, AReusedIdIsAnotherProcess)
{
    watchJob();
    tick();
    EXPECT_FALSE(sampler->namedProcessesEnded());
    endProcess(job.pid);
    tick();
    EXPECT_TRUE(hasEvent(Exit, job.id()));
    EXPECT_TRUE(sampler->namedProcessesEnded());
    tick();
    EXPECT_EQ(directory.processes().size(), 1U);
}

TEST_F(Processes, AZombieGetsItsLastReadingAndItsOrphansStayWatched)
{
    putProcess(child);
    watchJob();
    job.state = 'Z';
    job.cpu += 30;
    child.parent = 1;
    putProcess(job);
    putProcess(child);
    tick();
    EXPECT_EQ(value("process.cpu", of(job)), 30);
    EXPECT_EQ(sample("process.memory.rss", of(job)), nullptr);
    EXPECT_TRUE(hasEvent(Exit, job.id()));

    child.cpu += 60;
    putProcess(child);
    tick();
    EXPECT_EQ(value("tree.cpu", of(child)), 60);
    EXPECT_TRUE(frame->events.empty());
}

TEST_F(Processes, AnUnreadableProcessIsAGapAndComesBackWithoutASpike)
{
    watchJob();
    tree.write("/proc/100/stat", "100 (job) S");
    tick();
    EXPECT_EQ(gap("process.cpu", of(job)), GapReason::Failed);
    EXPECT_EQ(gap("tree.cpu", of(job)), GapReason::Partial);
    job.cpu += 200;
    putProcess(job);
    tick();
    EXPECT_EQ(value("process.cpu", of(job)), std::nullopt);
    EXPECT_EQ(value("tree.cpu", of(job)), std::nullopt);
    tick();
    EXPECT_EQ(value("process.cpu", of(job)), 0);
}

TEST_F(Processes, WithoutChildrenOnlyTheProcessIsWatched)
{
    putProcess(child);
    settings.watch.children = false;
    watchJob();
    tick();
    EXPECT_EQ(directory.processes().size(), 1U);
    EXPECT_EQ(sample("tree.cpu", of(job)), nullptr);
}

TEST_F(Processes, RulesMatchNameExecutableCommandLineAndCgroup)
{
    const auto put = [this](Pid pid, const char* name, const std::string& commandLine, const char* cgroup) {
        putProcess({.pid = pid, .name = name}, commandLine);
        tree.write("/proc/" + std::to_string(pid) + "/cgroup", cgroup);
    };
    put(10, "python3", "x", "0::/\n");
    put(11, "pt_main_thread", "x", "0::/\n");
    tree.link("/proc/11/exe", "/usr/bin/python3.12 (deleted)");
    put(12, "julia", std::string("julia\0sim/run.jl\0", 17), "0::/\n");
    put(13, "a", "x", "0::/slurm/job_7/step_0\n");
    put(14, "b", "x", "3:cpu,cpuacct:/slurm/job_7\n");
    put(15, "c", "python", "0::/slurm/job_77\n");
    tree.link("/proc/15/exe", "/usr/bin/perl");
    settings.watch = {.names = {"python*"}, .commandLines = {"julia *.jl"}, .cgroups = {"/sys/fs/cgroup/slurm/job_7/"}};
    start();
    tick();
    EXPECT_EQ(recordedPids(), (std::vector{10, 11, 12, 13, 14}));
    EXPECT_EQ(directory.process(FakeTask{.pid = 12}.id())->commandLine, "julia sim/run.jl");
}

TEST_F(Processes, ALongCommandLineIsMaskedBeforeItIsCutAndMatchedWhole)
{
    const std::string head = "job " + std::string(32740, 'x') + " https://";
    putProcess({.pid = 10}, head + "me:hunter2-hunter2-hunter2@example.org/a/long/path/to/the/data");
    settings.watch = {.commandLines = {"*hunter2@*data"}};
    start();
    tick();
    ASSERT_EQ(recordedPids(), std::vector{10});
    EXPECT_EQ(directory.process(FakeTask{.pid = 10}.id())->commandLine, head + "***@example.org");
}

TEST_F(Processes, ANameMatchesAScriptAndANameThatTheKernelHasCut)
{
    Pid next = 10;
    const auto put = [&](const char* name, std::string commandLine) {
        std::ranges::replace(commandLine, ' ', '\0');
        putProcess({.pid = next++, .name = name}, commandLine);
    };
    put("python3", "python3 train_language_model.py --epochs 3");
    put("pt_main_thread", "/opt/env/bin/python3.12 -u -X faulthandler src/train_language_model.py");
    put("train_language_", "/opt/unknown-interpreter -x ./train_language_model.py");
    put("train_language_", "a-launcher-that-set-its-name");
    put("python3", "python3 -m vllm.entrypoints.api_server");

    put("train_language_", "/usr/bin/python3 ./train_language_other.py");
    put("vim", "vim train_language_model.py");
    put("python3", "python3 lint.py train_language_model.py");
    put("sh", "sh -ec train_language_model.py");
    settings.watch.names = {"train_language_model.py", "vllm.*"};
    start();
    tick();
    EXPECT_EQ(recordedPids(), (std::vector{10, 11, 12, 13, 14}));
}

TEST_F(Processes, TheListIsSentAsChanges)
{
    putProcess(child);
    settings.processList = true;
    watchJob();
    const ProcessListChanges first = sampler->processList();
    EXPECT_TRUE(first.complete);
    ASSERT_EQ(first.changed.size(), 3U);
    EXPECT_EQ(first.changed[1].watch, ProcessRow::Watch::Chosen);
    EXPECT_EQ(first.changed[2].watch, ProcessRow::Watch::Descendant);
    EXPECT_EQ(first.changed[2].parent, job.id());
    EXPECT_EQ(first.changed[2].user, "root");
    EXPECT_EQ(first.changed[2].cpu, std::nullopt);
    EXPECT_GT(sampler->untilNextProcessList(), 900ms);

    tick();
    sampler->processList();
    job.cpu += 35;
    putProcess(job);
    tree.remove("/proc/101");
    tick();
    EXPECT_LE(sampler->untilNextProcessList(), 0ms);
    const ProcessListChanges later = sampler->processList();
    EXPECT_FALSE(later.complete);
    ASSERT_EQ(later.changed.size(), 1U);
    EXPECT_EQ(later.changed[0].cpu, 35);
    EXPECT_EQ(later.removed, std::vector{child.id()});
}

TEST_F(Processes, WhileTheListIsReadTheTopTenAreRecordedWithoutCommandLines)
{
    const auto putAll = [this](long load) {
        for (Pid pid = 10; pid < 30; ++pid) {
            putProcess({.pid = pid, .cpu = load * pid}, "--password secret");
        }
    };
    putAll(0);
    settings.processList = true;
    start();
    putAll(1);
    tick();
    EXPECT_EQ(value("process.cpu", of({.pid = 20})), 20);
    EXPECT_EQ(sample("process.cpu", of({.pid = 19})), nullptr);
    EXPECT_TRUE(std::ranges::none_of(
        frame->processes, [](const ProcessInfo& each) { return each.watched || !each.commandLine.empty(); }));
}

} // namespace
} // namespace loadline::test

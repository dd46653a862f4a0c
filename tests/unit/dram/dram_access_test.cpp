#include "core/collect/dram/dram_access.h"

#include "core/collect/dram/copy_check.h"
#include "core/collect/dram/copy_plan.h"
#include "core/collect/dram/perf_remedy.h"
#include "tests/unit/dram/imc_tree.h"

#include <gtest/gtest.h>

#include <semaphore>

#include <unistd.h>

namespace loadline::test {
namespace {

using namespace std::chrono_literals;
using Through = DramAuthorisation::Through;
using Verdict = CopyCheck::Verdict;

template <typename Condition>
bool eventually(Condition condition)
{
    for (const auto deadline = std::chrono::steady_clock::now() + 60s; !condition(); std::this_thread::sleep_for(1ms)) {
        if (std::chrono::steady_clock::now() > deadline) {
            return false;
        }
    }
    return true;
}

/// Reads like a counter of which a second passes between reads.
File counterOfRate(std::uint64_t countsPerSecond)
{
    int ends[2]{};
    EXPECT_EQ(pipe(ends), 0);
    const File writing(ends[1]);
    for (std::uint64_t second = 1; second <= 20; ++second) {
        const std::uint64_t words[] = {second * countsPerSecond, second * 1'000'000'000, second * 1'000'000'000};
        EXPECT_EQ(write(ends[1], words, sizeof words), static_cast<ssize_t>(sizeof words));
    }
    return File(ends[0]);
}

class Authorisation : public testing::Test {
protected:
    Authorisation()
    {
        tree.write("/proc/sys/kernel/perf_event_paranoid", "2\n");
        addImcPmu(tree, "uncore_imc_0", 14, "0",
                  {{"cas_count_read", "event=0x04,umask=0x03"}, {"cas_count_write", "event=0x04,umask=0x0c"}});
    }

    Batch tick(int attempt, bool baseline = false)
    {
        Batch batch;
        const DramAuthorisation wanted{attempt > 0 ? Through::Polkit : Through::Nothing, attempt};
        collector->collect({.baseline = baseline, .interval = 1s, .options = {.dramAuthorisation = wanted}}, batch);
        return batch;
    }
    std::string detail(int attempt) { return tick(attempt).status("dram")->detail; }
    double readRate(int attempt) { return tick(attempt).find("dram.read", {.device = "all"})->value().value_or(-1); }

    /// Stands for the helper and its prompt, which `answered` ends.
    HelperGrant prompt(const std::stop_token& stop)
    {
        ++prompts;
        while (!answered.try_acquire_for(1ms) && !stop.stop_requested()) {
        }
        if (refuse) {
            return grantFrom(Through::Polkit, {.status = 126});
        }
        HelperGrant grant; // In another order than ours, and with one that we do not know.
        grant.counters.push_back({{14, {0x0304}, 7}, counterOfRate(5)});
        grant.counters.push_back({{14, {0x0c04}, 0}, counterOfRate(1'000'000)});
        grant.counters.push_back({{14, {0x0304}, 0}, counterOfRate(3'000'000)});
        return grant;
    }

    ScratchTree tree;
    std::atomic<int> prompts = 0;
    std::atomic<bool> refuse = false;
    std::counting_semaphore<> answered{0};
    std::shared_ptr<DramAccess> access = std::make_shared<DramAccess>(
        [](const PerfEvent&) -> Result<File> { return std::make_error_code(std::errc::permission_denied); },
        [this](Through, const std::stop_token& stop) { return prompt(stop); });
    std::unique_ptr<Collector> collector = makeAuthorisedDramCollector({tree.root()}, access);
};

TEST_F(Authorisation, TicksGoOnDuringThePromptAndThenHaveRates)
{
    EXPECT_EQ(tick(0, true).status("dram")->detail, "perf_event_paranoid is 2");
    EXPECT_EQ(detail(1), "waiting for authorisation");
    const Batch waiting = tick(2); // A second click.
    EXPECT_EQ(describe(*waiting.find("dram.total", {.device = "all"})->gap()), "denied: waiting for authorisation");

    answered.release();
    ASSERT_TRUE(eventually([&] { return !tick(2).status("dram")->problem; }));
    EXPECT_NEAR(readRate(2), 192e6, 1);

    collector = makeAuthorisedDramCollector({tree.root()}, access); // Switched off and on.
    tick(2, true);
    EXPECT_NEAR(readRate(2), 192e6, 1);
    EXPECT_EQ(prompts, 1);
}

TEST_F(Authorisation, ARefusalStaysUntilTheNextAttempt)
{
    refuse = true;
    answered.release();
    tick(1, true);
    ASSERT_TRUE(eventually([&] { return detail(1) == "the authorisation was dismissed"; }));
    EXPECT_EQ(detail(1), "the authorisation was dismissed");

    refuse = false;
    answered.release();
    ASSERT_TRUE(eventually([&] { return readRate(2) > 0; }));
    EXPECT_EQ(prompts, 2);
}

TEST_F(Authorisation, TheHelpersCountersOutlastSuspendAndHotplug)
{
    answered.release();
    tick(1, true);
    ASSERT_TRUE(eventually([&] { return readRate(1) > 0; }));
    tick(1, true);
    EXPECT_NEAR(readRate(1), 192e6, 1);

    tree.write("/sys/bus/event_source/devices/uncore_imc_0/cpumask", "1\n");
    tick(1, true);
    EXPECT_NEAR(readRate(1), 192e6, 1);
    EXPECT_EQ(prompts, 1);
}

TEST_F(Authorisation, CanBeAskedForAgainOnceTheHelpersCountersHaveDied)
{
    answered.release();
    tick(1, true);
    ASSERT_TRUE(eventually([&] { return readRate(1) > 0; }));
    ASSERT_TRUE(eventually([&] { return readRate(1) < 0; })); // The pipes have run dry.
    EXPECT_EQ(tick(1, true).status("dram")->problem, GapReason::Denied);

    answered.release();
    ASSERT_TRUE(eventually([&] { return readRate(2) > 0; }));
    EXPECT_EQ(prompts, 2);
}

TEST_F(Authorisation, NobodyIsAskedWhereThereAreNoCounters)
{
    tree.remove("/sys/bus/event_source/devices/uncore_imc_0");
    EXPECT_EQ(tick(1, true).status("dram")->problem, GapReason::Unsupported);
    EXPECT_FALSE(access->obstacle());
}

TEST(HelperProcess, StoppingEndsAndReapsAPromptThatIgnoresSigterm)
{
    const ScratchTree tree;
    std::jthread asker([&](const std::stop_token& stop) {
        const HelperRun run =
            runPerfHelper({"sh", "-c", R"(trap "" TERM; echo $$ > "$0"; exec sleep 600)", tree.path("/pid")},
                          HelperErrors::Keep, stop);
        EXPECT_EQ(run.error, std::errc::operation_canceled);
    });
    ASSERT_TRUE(eventually([&] { return tree.root().read("/pid").valueOr("").ends_with('\n'); }));
    asker = {};
    EXPECT_TRUE(eventually([&] { return !FileRoot().exists("/proc/" + *tree.root().readTrimmed("/pid")); }));
}

TEST(HelperProcess, EachWayOfFailingIsADenialWithARemedy)
{
    const auto outcome = [](std::vector<std::string> command) {
        const Gap gap = grantFrom(Through::Polkit, runPerfHelper(std::move(command), HelperErrors::Keep, {}))
                            .refusal.value_or(Gap{});
        EXPECT_NE(gap.remedy, "");
        return describe(gap);
    };
    const auto pkexec = [&](const std::string& message, int status) {
        return outcome({"sh", "-c", R"(echo "Error executing command as another user: $0" >&2; exit $1)", message,
                        std::to_string(status)});
    };
    EXPECT_EQ(outcome({"/nonexistent/pkexec"}), "denied: pkexec is not installed");
    EXPECT_EQ(pkexec("Request dismissed", 126), "denied: the authorisation was dismissed");
    EXPECT_EQ(pkexec("Not authorized", 127), "denied: the authorisation was refused");
    EXPECT_EQ(pkexec("No authentication agent found.", 127), "denied: no polkit authentication agent is running");
    EXPECT_EQ(outcome({"sh", "-c", "echo no bus >&2; exit 127"}),
              "denied: running loadline-perf-helper failed with status 127: no bus");
    EXPECT_EQ(outcome({"echo", "hello"}), "denied: cannot understand the answer of loadline-perf-helper");
    EXPECT_EQ(outcome({"true"}), "denied: loadline-perf-helper found no memory-controller counters");
}

TEST(PerfRemedy, SaysWhetherTheKernelHonoursCapPerfmon)
{
    const ScratchTree tree;
    const auto remedy = [&](std::string_view builder, int level) {
        tree.write("/proc/version", fmt::format("Linux version 6.1.0 (gcc ({} 12.2.0) 12.2.0) #1 SMP\n", builder));
        tree.write("/proc/sys/kernel/perf_event_paranoid", fmt::format("{}\n", level));
        return machineWidePerfDenied(tree.root()).remedy;
    };
    EXPECT_TRUE(remedy("Debian", 2).ends_with("CAP_PERFMON is also enough at this level."));
    EXPECT_TRUE(remedy("Ubuntu", 3).ends_with("CAP_PERFMON is also enough at this level."));
    EXPECT_TRUE(remedy("Debian", 3).ends_with("Debian's kernel ignores CAP_PERFMON at level 3; it works at level 2."));
    EXPECT_TRUE(remedy("Ubuntu", 4).ends_with("Ubuntu's kernel ignores CAP_PERFMON at level 4; it works at level 2."));
    EXPECT_TRUE(remedy("GCC", 3).ends_with("Some kernels ignore CAP_PERFMON at level 3; it works at level 2."));
    EXPECT_EQ(remedy("Debian", 0).find("sysctl"), std::string::npos);
}

TEST(CopyPlan, IsFourTimesAllLastLevelCachesWithinTheMemoryToSpare)
{
    const ScratchTree tree;
    for (int cpu = 0; cpu < 4; ++cpu) {
        const std::string cache = fmt::format("/sys/devices/system/cpu/cpu{}/cache/index3/", cpu);
        tree.write(cache + "level", "3\n");
        tree.write(cache + "size", "98304K\n");
        tree.write(cache + "shared_cpu_list", cpu < 2 ? "0-1\n" : "2-3\n");
    }
    tree.write("/proc/meminfo", "MemTotal: 67108864 kB\nMemAvailable:   33554432 kB\n");
    tree.write("/proc/self/cgroup", "0::/job/step\n");
    tree.write("/proc/self/mountinfo", "30 24 0:26 / /sys/fs/cgroup rw - cgroup2 cgroup2 rw\n");
    tree.write("/sys/fs/cgroup/job/step/memory.max", "max\n");
    EXPECT_EQ(planCopy(tree.root()).bufferBytes, 768U << 20);
    EXPECT_TRUE(planCopy(tree.root()).beyondCache());

    tree.write("/sys/fs/cgroup/job/memory.max", "1073741824\n");
    tree.write("/sys/fs/cgroup/job/memory.current", "536870912\n");
    EXPECT_EQ(planCopy(tree.root()).bufferBytes, 128U << 20);
    EXPECT_FALSE(planCopy(tree.root()).beyondCache());
}

TEST(CopyCheck, AllowsForWriteAllocateAndOtherTrafficButNotForHalfOrDouble)
{
    const auto split = [](double read, double write) { return Bandwidth{read, write, read + write}; };
    const auto total = [](double rate) { return Bandwidth{Gap{}, Gap{}, rate}; };
    const auto verdict = [](const Bandwidth& idle, const Bandwidth& busy, bool beyondCache = true) {
        return checkCounters(10e9, beyondCache, idle, busy).verdict;
    };
    EXPECT_EQ(verdict(split(0, 0), split(10e9, 10e9)), Verdict::Agree);
    EXPECT_EQ(verdict(split(0, 0), split(20e9, 10e9)), Verdict::Agree);
    EXPECT_EQ(verdict(split(9e9, 5e9), split(29e9, 15e9)), Verdict::Agree);
    EXPECT_EQ(verdict(total(1e9), total(31e9)), Verdict::Agree);
    EXPECT_EQ(verdict(split(0, 0), split(10e9, 5e9)), Verdict::Disagree);
    EXPECT_EQ(verdict(split(0, 0), split(20e9, 20e9)), Verdict::Disagree);
    EXPECT_EQ(verdict(total(0), total(15e9)), Verdict::Disagree);
    EXPECT_EQ(verdict(total(0), total(15e9), false), Verdict::Inconclusive);
    EXPECT_EQ(verdict(total(30e9), total(35e9)), Verdict::Inconclusive);
    EXPECT_EQ(verdict(total(0), {Gap{}, Gap{}, Gap{}}), Verdict::Unchecked);
}

} // namespace
} // namespace loadline::test

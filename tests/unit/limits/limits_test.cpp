#include "core/collect/limits/limits_collector.h"
#include "tests/support/manual_clock.h"
#include "tests/support/scratch_tree.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <map>

namespace loadline {
namespace {

using namespace std::chrono_literals;
using Values = std::map<std::string, double>;
using Texts = std::vector<std::string>;

constexpr std::string_view v2Mount = "30 23 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw,nsdelegate\n";

class Limits : public testing::Test {
protected:
    Limits()
    {
        tree.write("/proc/self/mountinfo", v2Mount);
        tree.write("/sys/devices/system/cpu/online", "0-15\n");
        setMachineKills(7);
    }

    static TaskId id(Pid pid) { return {pid, 1s}; }

    void pin(Pid pid, Pid thread, std::string_view cpus) const
    {
        tree.write(fmt::format("/proc/{}/task/{}/status", pid, thread),
                   fmt::format("Name:\tjob\nCpus_allowed:\tffff\nCpus_allowed_list:\t{}\nMems_allowed:\t1\n", cpus));
    }

    void place(Pid pid, std::string_view cgroups) const { tree.write(fmt::format("/proc/{}/cgroup", pid), cgroups); }

    WatchedProcess& watch(Pid pid, std::string_view cgroups, std::string_view cpus = "0-15", Pid root = 0)
    {
        pin(pid, pid, cpus);
        place(pid, cgroups);
        watched.push_back({.id = id(pid), .threads = 1, .root = id(root != 0 ? root : pid)});
        return watched.back();
    }

    void set(std::string_view file, std::string_view text) const
    {
        tree.write(fmt::format("/sys/fs/cgroup/{}", file), fmt::format("{}\n", text));
    }

    void setQuota(const std::string& group, std::string_view quota, int periods = 0, int throttled = 0) const
    {
        set(group + "/cpu.max", quota);
        set(group + "/cpu.stat", fmt::format("usage_usec 9\nnr_periods {}\nnr_throttled {}", periods, throttled));
    }

    void setKills(const std::string& group, int kills) const
    {
        set(group + "/memory.events.local", fmt::format("max 3\noom 9\noom_kill {}\noom_group_kill 0", kills));
    }

    void setMachineKills(int kills) const
    {
        tree.write("/proc/vmstat", fmt::format("pgfault 5\noom_kill {}\n", kills));
    }

    void tick(Nanoseconds after = 1s, bool baseline = false)
    {
        clock->advance(after);
        batch = {};
        collector->collect({.baseline = baseline, .interval = 100ms, .watched = watched}, batch);
    }

    void start()
    {
        collector = makeLimitsCollector({tree.root(), clock});
        tick(0s, true);
        tick(100ms);
    }

    /// By part, or by PID for a series without one. A gap is -1.
    Values values(MetricId metricId) const
    {
        Values found;
        for (const auto& [metric, subject, reading, method] : batch.measurements) {
            if (metric->id == metricId) {
                const std::string key = subject.part.empty() ? std::to_string(subject.process.id) : subject.part;
                EXPECT_TRUE(found.emplace(key, reading.value().value_or(-1)).second) << key << " is there twice";
            }
        }
        return found;
    }

    Texts kills() const
    {
        Texts places;
        for (const Event& event : batch.events) {
            EXPECT_EQ(event.kind, Event::Kind::OutOfMemory);
            places.push_back(event.text.substr(event.text.find("killed ") + 7));
        }
        return places;
    }

    test::ScratchTree tree;
    std::shared_ptr<test::ManualClock> clock = std::make_shared<test::ManualClock>();
    std::unique_ptr<Collector> collector;
    std::vector<WatchedProcess> watched;
    Batch batch;
};

TEST_F(Limits, AffinityIsTheUnionOfTheThreadsOnlineCpus)
{
    tree.write("/sys/devices/system/cpu/online", "0-1,3-2047\n");
    watch(10, "0::/\n", "0").threads = 3;
    pin(10, 11, "1-4");
    pin(10, 12, "63-64,2047-4095");
    start();
    EXPECT_EQ(values("process.cpu.affinity"), (Values{{"0-1,3-4,63-64,2047", 7}}));
    EXPECT_EQ(values("tree.cpu.limit"), (Values{{"10", 700}}));

    pin(10, 12, "0");
    tick();
    EXPECT_EQ(values("process.cpu.affinity"), (Values{{"0-1,3-4", 4}}));
}

TEST_F(Limits, NoLimitIsNoSeriesAndAQuietTickHasNone)
{
    setQuota("job", "max 100000");
    set("job/memory.max", "max");
    watch(10, "0::/job\n");
    start();
    EXPECT_EQ(batch.measurements.size(), 3U);
    EXPECT_EQ(values("watched.cpu.limit"), (Values{{"0", 1600}}));
    tick(100ms);
    EXPECT_TRUE(batch.measurements.empty());
    EXPECT_EQ(batch.status("limits")->problem, std::nullopt);

    watch(20, "0::/job\n", "2");
    tick(100ms);
    EXPECT_EQ(values("process.cpu.affinity"), (Values{{"2", 1}}));
    EXPECT_EQ(values("tree.cpu.limit").at("20"), 100);
}

TEST_F(Limits, TheTightestAncestorCounts)
{
    setQuota("pod", "30000 20000", 100, 50);
    setQuota("pod/job", "400000 100000");
    set("pod/memory.max", "8192");
    set("pod/job/memory.max", "4096");
    set("pod/job/memory.current", "1024");
    watch(10, "0::/pod/job/step\n");
    watch(11, "0::/pod/job\n", "0-15", 10);
    start();
    EXPECT_EQ(values("cgroup.cpu.throttled"), (Values{{"/pod", 0}}));
    setQuota("pod", "30000 20000", 140, 60);
    tick();
    EXPECT_EQ(values("cgroup.cpu.quota"), (Values{{"/pod", 150}}));
    EXPECT_EQ(values("cgroup.cpu.throttled"), (Values{{"/pod", 25}}));
    EXPECT_EQ(values("cgroup.memory.limit"), (Values{{"/pod/job", 4096}}));
    EXPECT_EQ(values("cgroup.memory.used"), (Values{{"/pod/job", 1024}}));
    EXPECT_EQ(values("tree.cpu.limit"), (Values{{"10", 150}}));
    EXPECT_EQ(values("tree.memory.limit"), (Values{{"10", 4096}}));
}

TEST_F(Limits, AWiderAncestorShowsOnceItThrottles)
{
    setQuota("user", "800000 100000");
    setQuota("user/job", "200000 100000");
    watch(10, "0::/user/job\n");
    start();
    EXPECT_EQ(values("cgroup.cpu.quota"), (Values{{"/user/job", 200}}));
    setQuota("user", "800000 100000", 10, 9);
    tick();
    EXPECT_EQ(values("cgroup.cpu.throttled"), (Values{{"/user", 90}, {"/user/job", 0}}));
}

TEST_F(Limits, SharedQuotasCountOnceAndSeparateOnesAddUp)
{
    setQuota("a", "150000 100000");
    setQuota("b", "300000 100000");
    setQuota("b/x", "200000 100000");
    setQuota("b/y", "200000 100000");
    setQuota("c", "800000 100000");
    watch(10, "0::/a\n");
    watch(11, "0::/a\n");
    watch(20, "0::/b/x\n");
    watch(21, "0::/b/y\n", "0-15", 20);
    watch(30, "0::/c\n", "0-1");
    start();
    EXPECT_EQ(values("tree.cpu.limit"), (Values{{"10", 150}, {"11", 150}, {"20", 300}, {"30", 200}}));
    EXPECT_EQ(values("watched.cpu.limit"), (Values{{"0", 650}}));

    watch(40, "0::/\n");
    tick(100ms);
    EXPECT_EQ(values("watched.cpu.limit"), (Values{{"0", 1600}}));
}

TEST_F(Limits, AContainersV1MountsWinOverV2)
{
    tree.write("/proc/self/mountinfo",
               "1 0 0:1 / /sys/fs/cgroup/unified rw - cgroup2 cgroup2 rw\n"
               "2 0 0:2 /docker/my\\040job /sys/fs/cgroup/cpuset ro - cgroup cgroup rw,cpuset\n"
               "3 0 0:3 /docker/my\\040job /sys/fs/cgroup/c\\134pu ro master:1 - cgroup cgroup rw,cpu,cpuacct\n"
               "4 0 0:4 /docker/my /sys/fs/cgroup/other ro - cgroup cgroup rw,memory\n"
               "5 0 0:4 /docker/my\\040job /sys/fs/cgroup/memory ro - cgroup cgroup rw,memory\n");
    set("c\\pu/cpu.cfs_quota_us", "25000");
    set("c\\pu/cpu.cfs_period_us", "50000");
    set("c\\pu/a:b/cpu.cfs_quota_us", "-1");
    set("memory/memory.limit_in_bytes", "9223372036854771712");
    set("memory/a:b/memory.limit_in_bytes", "65536");
    set("memory/a:b/memory.usage_in_bytes", "4096");
    watch(10, "5:cpuset:/x\n4:memory:/docker/my job/a:b\n3:cpu,cpuacct:/docker/my job/a:b\n0::/\n");
    start();
    EXPECT_EQ(values("cgroup.cpu.quota"), (Values{{"/docker/my job", 50}}));
    EXPECT_EQ(values("cgroup.memory.limit"), (Values{{"/docker/my job/a:b", 65536}}));
    EXPECT_EQ(values("cgroup.memory.used"), (Values{{"/docker/my job/a:b", 4096}}));
}

TEST_F(Limits, OnV1AMemoryLimitAboveTheContainerIsItsOwn)
{
    tree.write("/proc/self/mountinfo", "5 0 0:4 /pod/job /sys/fs/cgroup/memory ro - cgroup cgroup rw,memory\n");
    set("memory/memory.limit_in_bytes", "9223372036854771712");
    set("memory/memory.stat", "cache 0\nhierarchical_memory_limit 65536\ntotal_cache 0");
    watch(10, "4:memory:/pod/job\n");
    start();
    EXPECT_EQ(values("cgroup.memory.limit"), (Values{{"/pod/job", 65536}}));
}

TEST_F(Limits, TheHostsMountsAreFoundBelowTheSysroot)
{
    tree.write("/proc/self/mountinfo", fmt::format("1 0 0:1 / /own rw - cgroup2 cgroup2 rw\n"
                                                   "2 0 0:1 / {}/sys/fs/cgroup rw - cgroup2 cgroup2 rw\n",
                                                   std::filesystem::canonical(tree.path()).string()));
    setQuota("job", "50000 100000");
    watch(10, "0::/job\n");
    start();
    EXPECT_EQ(values("cgroup.cpu.quota"), (Values{{"/job", 50}}));
}

TEST_F(Limits, ANamespacesRootLimitsItsOwnProcessesAndTheRestAreGaps)
{
    setQuota(".", "200000 100000");
    watch(10, "0::/\n");
    watch(20, "0::/../other\n", "0-3");
    start();
    EXPECT_EQ(values("cgroup.cpu.quota"), (Values{{"/", 200}, {"/../other", -1}}));
    EXPECT_EQ(*batch.find("tree.cpu.limit", {.process = id(10)}), Reading(200));
    EXPECT_EQ(*batch.find("tree.cpu.limit", {.process = id(20)}), Reading(400, Qualifier::Unreliable));
    EXPECT_EQ(values("tree.memory.limit"), (Values{{"20", -1}}));
}

TEST_F(Limits, ABrokenFileIsAGapThatNamesIt)
{
    setQuota("job", "50000 0");
    set("job/memory.max", "plenty");
    watch(10, "0::/job\n", "none");
    start();
    EXPECT_EQ(describe(*batch.find("cgroup.cpu.quota", {.part = "/job"})->gap()),
              "failed: the cgroup's cpu.max is not in the expected form");
    for (const MetricId metricId :
         std::initializer_list<MetricId>{"process.cpu.affinity", "tree.cpu.limit", "tree.memory.limit"}) {
        EXPECT_EQ(values(metricId), (Values{{"10", -1}})) << metricId.text();
    }
}

TEST_F(Limits, EveryProcessOfALargeJobGetsItsTurn)
{
    setQuota("late", "50000 100000");
    for (Pid pid = 100; pid < 300; ++pid) {
        watch(pid, "0::/\n", "0-15", 100);
    }
    start();
    for (const WatchedProcess& process : watched) {
        place(process.id.id, "0::/late\n");
    }
    tick();
    EXPECT_EQ(values("tree.cpu.limit"), (Values{{"100", 1600}}));
    for (int round = 0; round < 3; ++round) {
        tick();
    }
    EXPECT_EQ(values("tree.cpu.limit"), (Values{{"100", 50}}));
}

TEST_F(Limits, AKillIsReportedOnceInTheTickOfItsVictimsEnd)
{
    setKills("a", 2);
    setKills("a/b", 3);
    watch(10, "0::/a\n");
    watch(11, "0::/a/b/without-controller\n");
    watch(12, "0::/a/b\n");
    start();
    EXPECT_EQ(kills(), Texts{});

    setKills("a/b", 4);
    setMachineKills(8);
    watched.clear();
    tick(100ms);
    EXPECT_EQ(kills(), Texts{"in cgroup /a/b"});
    tick();
    EXPECT_EQ(kills(), Texts{});
}

TEST_F(Limits, AKillInAGroupThatIsRemovedAtOnceIsFoundInTheMachinesCount)
{
    setKills("scope", 0);
    setKills("calm", 0);
    watch(10, "0::/scope\n");
    watch(20, "0::/calm\n");
    start();
    set("calm/memory.events.local", "");
    watched.pop_back();
    tick(100ms);
    EXPECT_EQ(kills(), Texts{});

    set("scope/memory.events.local", "");
    setMachineKills(8);
    watched.pop_back();
    tick(100ms);
    EXPECT_EQ(kills(), Texts{"on this machine, probably in cgroup /scope"});
}

TEST_F(Limits, ANewJobDoesNotInheritItsGroupsOldKills)
{
    setKills("old", 5);
    setKills("new", 1);
    watch(10, "0::/\n");
    start();
    watch(20, "0::/old\n").newborn = true;
    tick(100ms);
    EXPECT_EQ(kills(), Texts{});

    setMachineKills(8);
    watch(30, "0::/new\n").newborn = true;
    tick(100ms);
    EXPECT_EQ(kills(), Texts{"in cgroup /new"});
}

TEST_F(Limits, ACommandKilledBeforeTheFirstTickStillHasItsEvent)
{
    collector = makeLimitsCollector({tree.root(), clock});
    tick(0s, true);
    setMachineKills(8);
    tick(100ms);
    EXPECT_EQ(kills(), Texts{"on this machine"});
    setMachineKills(9);
    tick();
    EXPECT_EQ(kills(), Texts{});
}

} // namespace
} // namespace loadline

#include "core/collect/host/host_collector.h"
#include "core/collect/host/traffic_meter.h"
#include "core/platform/system/system.h"
#include "tests/unit/sampling/sampler_fixture.h"

#include <fmt/format.h>

#include <algorithm>

namespace loadline::test {
namespace {

using namespace std::chrono_literals;

Subject part(std::string name)
{
    return {.part = std::move(name)};
}

class HostTest : public SamplerTest {
protected:
    /// All on the test's thread, so that each tick has their answer.
    void startHost()
    {
        auto entries = allCollectors();
        std::erase_if(entries, [](const CollectorEntry& entry) { return !entry.source.starts_with("host"); });
        for (CollectorEntry& entry : entries) {
            entry.canBlock = false;
        }
        start(std::move(entries));
    }

    void putCount(const std::string& path, std::uint64_t count) const { tree.write(path, fmt::format("{}\n", count)); }

    void putInterface(const std::string& name, std::uint64_t received, const std::vector<std::string>& entries = {},
                      int peer = 2) const
    {
        const std::string folder = "/sys/class/net/" + name + "/";
        putCount(folder + "statistics/rx_bytes", received);
        putCount(folder + "statistics/tx_bytes", received * 2);
        putCount(folder + "ifindex", 2);
        putCount(folder + "iflink", peer);
        for (const std::string& entry : entries) {
            tree.write(folder + entry, "");
        }
    }

    void putFrequency(int cpu, std::string_view text) const
    {
        tree.write(fmt::format("/sys/devices/system/cpu/cpu{}/cpufreq/scaling_cur_freq", cpu), text);
    }

    std::size_t seriesOf(MetricId id) const
    {
        return static_cast<std::size_t>(
            std::ranges::count_if(directory.series(), [&](const auto& each) { return each.second.metric->id == id; }));
    }
};

TEST_F(HostTest, EachCoreHasItsShareAndStolenTimeIsNotBusy)
{
    tree.write("/proc/stat", "cpu  0 0 0 0 0 0 0 0 0 0\ncpu0 0 0 0 0\ncpu3 0 0 0 0\nintr 5\n");
    startHost();
    tree.write("/proc/stat", "cpu  80 0 20 60 10 0 0 30 50 0\ncpu0 70 0 20 0 0 0 0 10 50 0\n"
                             "cpu3 10 0 0 60 10 0 0 20 0 0\nintr 5\n");
    tick();
    EXPECT_EQ(value("cpu.utilization"), 50);
    EXPECT_EQ(value("cpu.utilization", part("cpu0")), 90);
    EXPECT_EQ(value("cpu.utilization", part("cpu3")), 10);
    EXPECT_EQ(value("cpu.steal"), 15);
}

TEST_F(HostTest, DetailComesOnceASecondAndCoversTheSecond)
{
    settings.interval = 250ms;
    tree.write("/proc/stat", "cpu  0 0 0 0\ncpu0 0 0 0 0\n");
    startHost();
    for (int quarter = 1; quarter <= 8; ++quarter) {
        const int busy = std::min(quarter * 25, 125);
        tree.write("/proc/stat", fmt::format("cpu  {0} 0 0 {1}\ncpu0 {0} 0 0 {1}\n", busy, quarter * 25 - busy));
        tick(250ms);
        EXPECT_TRUE(value("cpu.utilization"));
        EXPECT_EQ(sample("cpu.utilization", part("cpu0")) != nullptr, quarter % 4 == 0);
        EXPECT_EQ(sample("memory.used") != nullptr, quarter % 4 == 0);
    }
    EXPECT_EQ(value("cpu.utilization", part("cpu0")), 25);
    EXPECT_EQ(sample("cpu.utilization", part("cpu0"))->span, 1s);
}

TEST_F(HostTest, ATickThatComesALittleEarlyStillHasTheCores)
{
    tree.write("/proc/stat", "cpu  0 0 0 0\ncpu0 0 0 0 0\n");
    startHost();
    tick(1010ms);
    tree.write("/proc/stat", "cpu  99 0 0 0\ncpu0 99 0 0 0\n");
    tick(990ms);
    EXPECT_EQ(value("cpu.utilization", part("cpu0")), 100);
}

TEST_F(HostTest, ACoreThatGoesOfflineIsAGapUntilItIsBack)
{
    auto step = [&, ticks = 0](bool both) mutable {
        ticks += 50;
        const std::string times = fmt::format(" {0} 0 0 {0}\n", ticks);
        const std::string sum = fmt::format(" {0} 0 0 {0}\n", 2 * ticks);
        tree.write("/proc/stat", "cpu " + sum + "cpu0" + times + (both ? "cpu1" + times : ""));
    };
    step(true);
    startHost();
    step(false);
    tick();
    EXPECT_EQ(value("cpu.utilization", part("cpu0")), 50);
    EXPECT_EQ(gap("cpu.utilization", part("cpu1")), GapReason::Asleep);
    step(true);
    tick();
    EXPECT_EQ(gap("cpu.utilization", part("cpu1")), GapReason::Partial);
    step(true);
    tick();
    EXPECT_EQ(value("cpu.utilization", part("cpu1")), 50);
    EXPECT_EQ(value("cpu.utilization"), 50);
}

TEST_F(HostTest, WhatTheMachineLacksIsAGapAndAllGoesOffWithTheSource)
{
    tree.write("/proc/stat", "cpu  0 0 0 0\n");
    tree.write("/proc/meminfo", "MemTotal: 8 kB\nMemFree: 4 kB\n");
    startHost();
    tick();
    EXPECT_EQ(value("memory.total"), 8192);
    for (const MetricId id :
         std::initializer_list<MetricId>{"cpu.steal", "cpu.frequency", "memory.used", "swap.used", "swap.in",
                                         "pressure.cpu", "pressure.io.full", "network.rx", "infiniband.tx"}) {
        EXPECT_EQ(gap(id), GapReason::Unsupported) << id.text();
    }
    settings.without = {"host"};
    sampler->apply(settings);
    tick();
    EXPECT_EQ(gap("memory.total"), GapReason::Unsupported);
    tick();
    EXPECT_EQ(sample("memory.total"), nullptr);
}

TEST_F(HostTest, MemorySwapAndPressure)
{
    tree.write("/proc/meminfo", "MemTotal:  1000 kB\nMemFree:  100 kB\nMemAvailable:  600 kB\nSwapCached:  1 kB\n"
                                "SwapTotal:  50 kB\nSwapFree:  20 kB\n");
    tree.write("/proc/vmstat", "zswpin 1\npswpin 10\npswpout 20\n");
    tree.write("/proc/pressure/io", "some avg10=99.00 total=1000000\nfull avg10=99.00 total=500\n");
    startHost();
    tree.write("/proc/vmstat", "zswpin 99\npswpin 16\npswpout 20\n");
    tree.write("/proc/pressure/io", "some avg10=99.00 total=1500000\nfull avg10=99.00 total=200500\n");
    tick(2s);
    EXPECT_EQ(value("memory.used"), 400 * 1024);
    EXPECT_EQ(value("memory.available"), 600 * 1024);
    EXPECT_EQ(value("swap.used"), 30 * 1024);
    EXPECT_EQ(value("swap.in"), static_cast<double>(3 * pageSize()));
    EXPECT_EQ(value("swap.out"), 0);
    EXPECT_EQ(value("pressure.io"), 25);
    EXPECT_EQ(value("pressure.io.full"), 10);

    tree.write("/proc/pressure/io", "some avg10=99.00\n");
    tick();
    EXPECT_EQ(gap("pressure.io"), GapReason::Failed);
}

class ZfsHostTest : public HostTest {
protected:
    static constexpr std::uint64_t gibibyte = std::uint64_t{1} << 30;

    ZfsHostTest() { tree.write("/proc/meminfo", "MemTotal: 33554432 kB\nMemAvailable: 12582912 kB\n"); }

    /// GiB of memory in use, with an ARC that can shrink to 1 GiB.
    double usedWithArcOf(std::uint64_t size)
    {
        tree.write("/proc/spl/kstat/zfs/arcstats",
                   fmt::format("9 1 0x01 147 39984 5 6\nname     type data\nhits     4    77\nc_min    4    {}\n"
                               "c_max    4    {}\nl2_size  4    5\nsize     4    {}\n",
                               gibibyte, 16 * gibibyte, size * gibibyte));
        if (!sampler) {
            startHost();
        }
        tick();
        const double used = value("memory.used").value_or(-1) / gibibyte;
        EXPECT_EQ(value("memory.available"), (32 - used) * gibibyte);
        return used;
    }
};

TEST_F(ZfsHostTest, TheCacheIsAvailableDownToItsFloor)
{
    EXPECT_EQ(usedWithArcOf(15), 6);
    EXPECT_EQ(usedWithArcOf(0), 20);
    EXPECT_EQ(usedWithArcOf(30), 0);
}

TEST_F(ZfsHostTest, TheHostsCacheIsNotPartOfAContainersOwnMeminfo)
{
    tree.write("/proc/self/mountinfo", "91 80 0:45 /proc/meminfo /proc/meminfo rw - fuse.lxcfs lxcfs rw\n");
    EXPECT_EQ(usedWithArcOf(15), 20);
}

TEST_F(HostTest, FrequencyOfEachCoreAndTheirMean)
{
    putFrequency(0, "1200000\n");
    putFrequency(1, "3600000\n");
    startHost();
    tick();
    EXPECT_EQ(value("cpu.frequency", part("cpu1")), 3600);
    EXPECT_EQ(value("cpu.frequency"), 2400);
    putFrequency(0, "<unknown>\n");
    tree.remove("/sys/devices/system/cpu/cpu1/cpufreq");
    tick();
    EXPECT_EQ(gap("cpu.frequency", part("cpu0")), GapReason::Failed);
    EXPECT_EQ(gap("cpu.frequency", part("cpu1")), GapReason::Asleep);
    EXPECT_EQ(gap("cpu.frequency"), GapReason::Failed);
}

TEST_F(HostTest, SlowCpufreqGivesWayToCpuinfo)
{
    struct SlowClock final : Clock {
        Nanoseconds monotonic() const override { return time += 1s; }
        Nanoseconds sinceBoot() const override { return time; }
        WallTime wall() const override { return {}; }
        mutable Nanoseconds time{};
    };
    putFrequency(0, "1200000\n");
    tree.write("/proc/cpuinfo", "processor\t: 0\ncpu MHz\t\t: 1250.5\n\nprocessor\t: 2\ncpu MHz\t\t: 3000.000\n");
    Batch batch;
    makeFrequencyCollector({tree.root(), std::make_shared<SlowClock>()})->collect({}, batch);
    ASSERT_EQ(batch.measurements.size(), 3);
    EXPECT_EQ(batch.find("cpu.frequency", part("cpu0"))->value(), 1250.5);
    EXPECT_EQ(batch.measurements[0].method.name, "/proc/cpuinfo");
}

TEST_F(HostTest, TrafficThatPassesSeveralInterfacesCountsOnce)
{
    const auto carry = [&](std::uint64_t bytes) {
        putInterface("eno1", bytes, {"device"});
        putInterface("eno2", 0, {"device"});
        putInterface("enP1s1", bytes, {"device", "master/device"});
        putInterface("bond0", bytes, {"lower_eno1"});
        putInterface("eth0.7", bytes, {"lower_eno1"}, 1);
        putInterface("lo", bytes * 5);
        for (int guest = 0; guest < 20; ++guest) {
            putInterface(fmt::format("cali{}", guest), bytes, {}, 9);
        }
    };
    carry(1000);
    startHost();
    carry(1600);
    tick(2s);
    EXPECT_EQ(value("network.rx"), 300);
    EXPECT_EQ(value("network.tx", part("eno1")), 600);
    EXPECT_EQ(value("network.rx", part("lo")), 1500);
    EXPECT_EQ(seriesOf("network.rx"), 3);
}

TEST_F(HostTest, AContainersVethIsItsWayOut)
{
    putInterface("eth0", 10, {}, 77);
    putInterface("tun0", 10);
    putInterface("veth1", 10, {"master"}, 9);
    startHost();
    putInterface("eth0", 30, {}, 77);
    tick();
    EXPECT_EQ(value("network.rx"), 20);
    EXPECT_EQ(seriesOf("network.rx"), 2);
}

TEST_F(HostTest, InterfacesComeAndGoAndCountersReset)
{
    putInterface("eno1", 5000, {"device"});
    startHost();
    putInterface("eno1", 5100, {"device"});
    putInterface("usb0", 1'000'000, {"device"});
    tick();
    EXPECT_EQ(sample("network.rx")->reading, Reading(100, Qualifier::LowerBound));
    putInterface("eno1", 7, {"device"});
    putInterface("usb0", 1'000'040, {"device"});
    tick();
    EXPECT_EQ(gap("network.rx", part("eno1")), GapReason::Failed);
    EXPECT_EQ(sample("network.rx")->reading, Reading(40, Qualifier::LowerBound));
    tree.remove("/sys/class/net/usb0");
    tick();
    EXPECT_EQ(gap("network.rx", part("usb0")), GapReason::Unsupported);
    putInterface("eno1", 10, {"device"});
    tick();
    EXPECT_EQ(sample("network.rx", part("usb0")), nullptr);
    EXPECT_EQ(sample("network.rx")->reading, Reading(3));
}

TEST_F(HostTest, ManyAdaptersAllCountButDoNotAllGetASeries)
{
    const auto carry = [&](std::uint64_t bytes) {
        for (int function = 0; function < 40; ++function) {
            putInterface(fmt::format("ens1v{}", function), bytes, {"device"});
        }
    };
    carry(1);
    startHost();
    carry(11);
    tick();
    EXPECT_EQ(value("network.rx"), 400);
    EXPECT_EQ(seriesOf("network.rx"), TrafficMeter::maxParts + 1);
}

TEST_F(HostTest, InfinibandCountsInWordsOfFourBytes)
{
    const std::string port = "/sys/class/infiniband/mlx5_0/ports/1/counters/";
    constexpr std::uint64_t large = std::uint64_t{1} << 60;
    putCount(port + "port_rcv_data", large);
    putCount(port + "port_xmit_data", 5);
    tree.write("/sys/class/infiniband/i40iw0/ports/1/counters/port_rcv_data", "N/A (no PMA)\n");
    startHost();
    putCount(port + "port_rcv_data", large + 3'125'000'001);
    putCount(port + "port_xmit_data", 4'294'967'295);
    tick();
    EXPECT_EQ(value("infiniband.rx", part("mlx5_0:1")), 12'500'000'004);
    EXPECT_EQ(gap("infiniband.rx", part("i40iw0:1")), GapReason::Unsupported);
    EXPECT_EQ(sample("infiniband.rx")->reading, Reading(12'500'000'004, Qualifier::LowerBound));
    EXPECT_EQ(gap("infiniband.tx", part("mlx5_0:1")), GapReason::Failed);
}

} // namespace
} // namespace loadline::test

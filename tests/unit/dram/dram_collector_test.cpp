#include "tests/unit/dram/dram_fixture.h"

namespace loadline::test {
namespace {

using namespace std::chrono_literals;

TEST_F(Dram, AddsChannelsForEachSocketAndForTheMachine)
{
    addChannel(0, "0,18");
    addChannel(3, "0,18");
    tree.write("/sys/devices/system/cpu/cpu0/topology/physical_package_id", "1\n");
    tree.write("/sys/devices/system/cpu/cpu18/topology/physical_package_id", "0\n");
    collect();
    EXPECT_EQ(batch.status("dram")->detail, "8 uncore_imc counters on 2 sockets");
    collect({{{20, 0, reads}, {1000}}, {{23, 0, reads}, {200}}, {{23, 0, writes}, {30}}, {{20, 18, writes}, {4}}});
    EXPECT_EQ(shown("dram.read", "socket1"), "76800");
    EXPECT_EQ(shown("dram.total", "socket1"), "78720");
    EXPECT_EQ(shown("dram.total", "socket0"), "256");
    EXPECT_EQ(shown("dram.read"), "76800");
    EXPECT_EQ(shown("dram.write"), "2176");
    EXPECT_EQ(shown("dram.total"), "78976");
    EXPECT_EQ(shown("dram.coverage"), "100");
    EXPECT_EQ(shown("dram.scheduled"), "100");
    EXPECT_EQ(batch.status("dram")->problem, std::nullopt);
}

TEST_F(Dram, AgreesWithAPublishedReading)
{
    addChannel(0);
    collect();
    collect({{{20, 0, reads}, {3'810'370'168, 1'002'008'151ns}}}, 1'002'008'151ns);
    EXPECT_NEAR(std::stod(shown("dram.total")), 243.37e9, 0.01e9);
}

TEST_F(Dram, AgreesWithAReadingThatPerfScaled)
{
    addChannel(0);
    collect();
    collect({{{20, 0, writes}, {4'005'984}}});
    EXPECT_NEAR(std::stod(shown("dram.write")) / 0x1p20, 244.51, 0.005);
}

TEST_F(Dram, AnImpossibleJumpIsAGapForOneInterval)
{
    addImcPmu(tree, "uncore_imc", 20, "0", {{"data_reads", "event=0x01"}, {"data_writes", "event=0x02"}});
    collect();
    collect({{{20, 0, 1}, {0xffff'fff0}}});
    EXPECT_EQ(shown("dram.total"), "failed: a counter jumped by more than the memory can move");
    collect({{{20, 0, 1}, {500'000'000}}});
    EXPECT_EQ(shown("dram.total"), "32000000000");
}

TEST_F(Dram, AFabricThatCannotSplitGivesOnlyAnApproximateTotal)
{
    writeCpu(tree, "AuthenticAMD", 0x19, 0x21, "AMD Ryzen 9 5950X");
    addPmu(tree, "amd_df", 20, "0", {{"event", "config:0-7,32-35,59-60"}, {"umask", "config:8-15"}});
    collect();
    collect({{{20, 0, 0x3807}, {10}}, {{20, 0, 0x3847}, {5}}});
    EXPECT_EQ(shown("dram.total"), "960 approximate");
    EXPECT_EQ(shown("dram.read"), "absent");
    EXPECT_EQ(batch.status("dram")->detail, "2 amd_df counters on 1 socket, approximate, total only");
}

TEST_F(Dram, AChannelThatOneSocketLacksIsNotMissed)
{
    addChannel(0, "0,18");
    addChannel(1, "0,18");
    absentChannel = {21, 18};
    collect();
    collect({{{21, 0, reads}, {1}}, {{20, 18, reads}, {2}}});
    EXPECT_EQ(shown("dram.total"), "192");
}

TEST_F(Dram, ThePeakIsAnEstimateUntilTheUserGivesOne)
{
    addChannel(0);
    tree.write(
        "/run/udev/data/+dmi:id",
        "E:MEMORY_DEVICE_0_SIZE=8589934592\nE:MEMORY_DEVICE_0_DATA_WIDTH=64\nE:MEMORY_DEVICE_0_SPEED_MTS=3200\n");
    collect();
    collect();
    EXPECT_EQ(shown("dram.peak"), "25600000000 approximate");
    options.dramPeak = 20e9;
    collect();
    EXPECT_EQ(shown("dram.peak"), "20000000000");
}

TEST_F(Dram, AddsBothSubChannelsAndNothingThatCountsTheSameTrafficAgain)
{
    addImcPmu(tree, "uncore_imc_0", 20, "0",
              {{"cas_count_read", "event=0x05,umask=0xcf"},
               {"cas_count_read_sch0", "event=0x05,umask=0xcf"},
               {"cas_count_read_sch1", "event=0x06,umask=0xcf"},
               {"cas_count_write_sch0", "event=0x05,umask=0xf0"},
               {"cas_count_write_sch1", "event=0x06,umask=0xf0"},
               {"clockticks", "event=0x01,umask=0x00"}});
    addImcPmu(tree, "uncore_imc_free_running_0", 30, "0", {{"read", "event=0xff,umask=0x20"}});
    collect();
    collect({{{20, 0, 0xcf05}, {10}}, {{20, 0, 0xcf06}, {20}}, {{20, 0, 0xf005}, {1}}, {{20, 0, 0xf006}, {2}}});
    EXPECT_EQ(counters.size(), 4U);
    EXPECT_EQ(shown("dram.read"), "1920");
    EXPECT_EQ(shown("dram.write"), "192");
}

TEST_F(Dram, TakesTheScaleAndUnitFromSysfs)
{
    addChannel(0);
    tree.write("/sys/bus/event_source/devices/uncore_imc_0/events/cas_count_read.scale", "0.5\n");
    tree.write("/sys/bus/event_source/devices/uncore_imc_0/events/cas_count_read.unit", "KiB\n");
    collect();
    collect({{{20, 0, reads}, {10}}});
    EXPECT_EQ(shown("dram.read"), "5120");
}

TEST_F(Dram, ScalesEachIntervalByItsOwnShareOfTime)
{
    addChannel(0);
    collect();
    collect({{{20, 0, reads}, {1000, 250ms}}});
    EXPECT_EQ(shown("dram.read"), "256000");
    EXPECT_EQ(shown("dram.scheduled"), "25");
    collect({{{20, 0, reads}, {1}}});
    EXPECT_EQ(shown("dram.read"), "64");
}

TEST_F(Dram, TooSmallAShareOrTooShortATimeIsUnreliable)
{
    addChannel(0);
    collect();
    collect({{{20, 0, writes}, {24, 240ms}}});
    EXPECT_EQ(shown("dram.write"), "6400 unreliable");
    EXPECT_EQ(shown("dram.total"), "6400 unreliable");
    EXPECT_EQ(shown("dram.read"), "0");
    collect({}, 9ms);
    EXPECT_EQ(shown("dram.total"), "0 unreliable");
    collect({}, 10ms);
    EXPECT_EQ(shown("dram.total"), "0");
}

TEST_F(Dram, ASocketThatCannotBeOpenedLeavesTheOtherButNoMachineTotal)
{
    addChannel(0, "0,18");
    refusals[18] = std::errc::invalid_argument;
    collect();
    EXPECT_EQ(batch.status("dram")->problem, GapReason::Partial);
    collect({{{20, 0, reads}, {10}}});
    for (const MetricId metricId : std::initializer_list<MetricId>{"dram.read", "dram.write", "dram.total"}) {
        EXPECT_EQ(shown(metricId), "partial: only 2 of 4 memory-controller counters answered");
    }
    EXPECT_EQ(shown("dram.total", "socket0"), "640");
    EXPECT_EQ(shown("dram.total", "socket1"), "failed: no memory-controller counter answered");
    EXPECT_EQ(shown("dram.coverage"), "50");
}

TEST_F(Dram, ACounterThatNeverRanIsMissingNotZero)
{
    addChannel(0);
    collect();
    collect({{{20, 0, reads}, {0, 0s}}});
    EXPECT_TRUE(shown("dram.total").starts_with("partial"));
    EXPECT_EQ(shown("dram.scheduled"), "0");
    collect({{{20, 0, reads}, {10}}});
    EXPECT_EQ(shown("dram.total"), "640");
}

TEST_F(Dram, AChannelThatSysfsDescribesBadlyCountsAgainstCoverage)
{
    addChannel(0);
    addChannel(1, "");
    addChannel(2);
    tree.write("/sys/bus/event_source/devices/uncore_imc_2/events/cas_count_read.unit", "furlongs\n");
    collect();
    collect();
    EXPECT_EQ(shown("dram.total"), "partial: only 3 of 6 memory-controller counters answered");
    EXPECT_EQ(shown("dram.total", "socket0"), shown("dram.total"));
}

TEST_F(Dram, NoControllerIsUnsupported)
{
    collect();
    collect();
    for (const MetricId metricId : std::initializer_list<MetricId>{"dram.read", "dram.write", "dram.total"}) {
        EXPECT_TRUE(shown(metricId).starts_with("unsupported"));
    }
    EXPECT_EQ(batch.status("dram")->problem, GapReason::Unsupported);
}

TEST_F(Dram, ADesktopsControllerIsNotGivenAServersEvents)
{
    addImcPmu(tree, "uncore_imc_0", 20, "0", {});
    collect();
    EXPECT_EQ(batch.status("dram")->problem, GapReason::Unsupported);
    EXPECT_TRUE(counters.empty());
}

TEST_F(Dram, ARefusalNamesTheLevelAndEndsSoonAfterTheRemedy)
{
    addChannel(0);
    tree.write("/proc/sys/kernel/perf_event_paranoid", "3\n");
    refusals[0] = std::errc::permission_denied;
    collect();
    collect();
    EXPECT_EQ(shown("dram.total"), "denied: perf_event_paranoid is 3");
    EXPECT_NE(batch.status("dram")->remedy.find("kernel.perf_event_paranoid=0"), std::string::npos);

    refusals.clear();
    collect();
    EXPECT_TRUE(counters.empty());
    collect({}, 10s);
    collect({{{20, 0, reads}, {10}}});
    EXPECT_EQ(shown("dram.total"), "640");
}

TEST_F(Dram, ARefusalAtLevelZeroIsNotBlamedOnTheLevel)
{
    addChannel(0);
    tree.write("/proc/sys/kernel/perf_event_paranoid", "0\n");
    refusals[0] = std::errc::operation_not_permitted;
    collect();
    EXPECT_EQ(shown("dram.total"), "denied: the kernel refused perf_event_open");
}

} // namespace
} // namespace loadline::test

#include "core/collect/wddm/usage_meter.h"

#include <gtest/gtest.h>

namespace loadline::wddm {
namespace {

using namespace std::chrono_literals;

constexpr Luid luid = 0xF814;

std::string memoryOf(Pid pid)
{
    return "pid_" + std::to_string(pid) + "_luid_0x00000000_0x0000F814_phys_0";
}

CounterValue ran(Pid pid, int engine, const std::string& type, Nanoseconds time)
{
    return {memoryOf(pid) + "_eng_" + std::to_string(engine) + "_engtype_" + type, time / 100ns};
}

AdapterUsage advance(UsageMeter& meter, Nanoseconds now, std::vector<CounterValue> runningTime)
{
    return meter.advanceTo({.runningTime = std::move(runningTime)}, now).at(luid);
}

TEST(GpuCounterNames, AreReadInAllThreeFormsAndInEitherCase)
{
    EXPECT_EQ(parseInstanceName("luid_0x00000001_0x0000F814_phys_1"), (InstanceName{0, 0x10000F814, 1}));
    EXPECT_EQ(parseInstanceName("pid_4_luid_0x00000000_0x0000f814_phys_0#1"), (InstanceName{4, luid}));
    EXPECT_EQ(parseInstanceName("pid_10472_luid_0x00000000_0x0000F814_phys_0_eng_12_engtype_Video Codec 0"),
              (InstanceName{10472, luid, 0, 12, "video codec 0"}));
    EXPECT_EQ(parseInstanceName(ran(8, 2, "Compute_1", 0s).instance), (InstanceName{8, luid, 0, 2, "compute_1"}));
    EXPECT_EQ(parseInstanceName(ran(8, 7, "", 0s).instance), (InstanceName{8, luid, 0, 7, "engine 7"}));
}

TEST(GpuCounterNames, OfAnyOtherFormAreRefused)
{
    for (const char* text : {"", "_Total", "pid_4", "pid_x_luid_0x0_0x1_phys_0", "pid_-4_luid_0x0_0x1_phys_0",
                             "pid_99999999999_luid_0x0_0x1_phys_0", "luid_0x0_0x100000000_phys_0", "luid_0x0_0x1_phys_",
                             "luid_0x0_0x1_phys_0_part_0", "pid_4_luid_0x0_0x1_phys_0_eng_3"}) {
        EXPECT_FALSE(parseInstanceName(text)) << text;
    }
}

TEST(GpuCounters, GiveAProcessItsBusiestEngineAndTheGpuItsBusiestSum)
{
    UsageMeter meter;
    const auto first = advance(meter, 10s, {ran(4, 0, "3D", 5s), ran(4, 1, "Copy", 1s), ran(8, 0, "3D", 2s)});
    EXPECT_TRUE(first.utilization.gap());
    EXPECT_TRUE(first.processes.at(4).utilization.gap());

    const auto usage = advance(meter, 12s,
                               {ran(4, 0, "3D", 5600ms), ran(4, 1, "Copy", 2s), ran(4, 2, "Copy", 100ms),
                                ran(4, 3, "Security", 0s), ran(8, 0, "3D", 2900ms), ran(12, 0, "3D", 0s)});
    EXPECT_EQ(usage.processes.at(4).utilization, 50);
    EXPECT_EQ(usage.processes.at(4).engines, (std::map<std::string, Reading>{{"3d", 30}, {"copy", 50}}));
    EXPECT_EQ(usage.processes.at(8).utilization, 45);
    EXPECT_FALSE(usage.processes.contains(12));
    EXPECT_EQ(usage.utilization, 75);
}

TEST(GpuCounters, SpreadALumpOfRunningTimeOverTheReadsAfterIt)
{
    UsageMeter meter;
    advance(meter, 0s, {ran(4, 0, "3D", 1s)});
    EXPECT_EQ(advance(meter, 1s, {ran(4, 0, "3D", 2500ms)}).utilization, 100);
    EXPECT_EQ(advance(meter, 2s, {ran(4, 0, "3D", 2500ms)}).utilization, 50);
}

TEST(GpuCounters, ThatJumpGiveAGapAndThenCountAgain)
{
    for (const Nanoseconds jumpedTo : {Nanoseconds(1s), Nanoseconds(1h)}) {
        UsageMeter meter;
        advance(meter, 0s, {ran(4, 0, "3D", 9s), ran(8, 0, "3D", 1s)});
        const auto usage = advance(meter, 1s, {ran(4, 0, "3D", jumpedTo), ran(8, 0, "3D", 1250ms)});
        EXPECT_TRUE(usage.processes.at(4).utilization.gap());
        EXPECT_EQ(usage.utilization, Reading(25, Qualifier::LowerBound));
        EXPECT_EQ(advance(meter, 2s, {ran(4, 0, "3D", jumpedTo + 500ms)}).utilization, 50);
    }
}

TEST(GpuCounters, TellDeviceMemoryFromSystemMemory)
{
    // One with memory paged out, one on an integrated GPU, one that holds nothing, and a counter that has wrapped.
    const GpuCounterValues values{
        .local = {{memoryOf(4), 700}, {memoryOf(8), 300}, {memoryOf(12), 0}, {memoryOf(16), -4096}},
        .nonLocal = {{memoryOf(4), 50}, {memoryOf(8), 0}, {memoryOf(12), 0}, {memoryOf(16), 0}},
        .dedicated = {{memoryOf(4), 900}, {memoryOf(8), 0}, {memoryOf(12), 0}, {memoryOf(16), 0}},
        .adapterDedicated = {{"luid_0x00000000_0x0000F814_phys_0", 1000}}};
    const AdapterUsage usage = UsageMeter().advanceTo(values, 0s).at(luid);
    EXPECT_EQ(usage.memory, 1000);
    ASSERT_EQ(usage.processes.size(), 2U);
    EXPECT_EQ(usage.processes.at(4).memory, 700);
    EXPECT_EQ(usage.processes.at(4).systemMemory, 50);
    EXPECT_EQ(usage.processes.at(8).memory, 0);
    EXPECT_EQ(usage.processes.at(8).systemMemory, 300);
}

} // namespace
} // namespace loadline::wddm

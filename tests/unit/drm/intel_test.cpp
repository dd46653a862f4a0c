#include "core/collect/drm/intel_memory.h"
#include "core/model/text.h"
#include "tests/support/unprivileged.h"
#include "tests/unit/drm/drm_machine.h"

#include <algorithm>
#include <thread>

#include <sys/stat.h>

namespace loadline::test {
namespace {

/// The real system call on PMU type 1. Its event 0 counts nanoseconds, like an engine that is always busy, and its
/// event 9 counts nothing. A number with higher bits set is refused, like an engine that does not exist.
class IntelOnSoftwarePmu : public DrmMachine {
protected:
    void addPmu(std::string_view driver, std::initializer_list<std::pair<const char*, const char*>> files) const
    {
        addGpu(driver);
        const std::string folder = fmt::format("/sys/bus/event_source/devices/{}_0000_03_00.0/", driver);
        tree.write(folder + "type", "1\n");
        for (const auto& [file, text] : files) {
            tree.write(folder + file, text);
        }
    }
    void addXe() const
    {
        addPmu("xe", {{"format/event", "config:0-11"},
                      {"format/engine_instance", "config:12-19"},
                      {"format/engine_class", "config:20-27"},
                      {"format/gt", "config:60-63"},
                      {"events/engine-active-ticks", "event=0x00"},
                      {"events/engine-total-ticks", "event=0x00"}});
        setFile("tile0/gt0/freq0/act_freq", "0");
    }
    bool denied()
    {
        collect();
        return !batch.status("drm")->remedy.empty();
    }
    /// A stall of a virtual CPU between two reads can spoil one interval.
    double median(MetricId metricId, const char* part = "")
    {
        std::vector<double> values;
        for (int interval = 0; interval < 5; ++interval) {
            std::this_thread::sleep_for(std::chrono::milliseconds(20));
            collect(std::chrono::milliseconds(20));
            values.push_back(parseNumber<double>(shownPart(metricId, part)).value_or(-100));
        }
        std::ranges::sort(values);
        return values[2];
    }
    static long openCounters()
    {
        const FileRoot root;
        return std::ranges::count_if(root.list("/proc/self/fd").valueOr({}), [&](const std::string& number) {
            return root.readLink("/proc/self/fd/" + number).valueOr("") == "anon_inode:[perf_event]";
        });
    }
};

TEST_F(IntelOnSoftwarePmu, I915sUtilizationIsItsBusiestKindOfEngine)
{
    addPmu("i915", {{"events/rcs0-busy", "config=0x9"},
                    {"events/rcs0-wait", "config=0x0"},
                    {"events/vcs0-busy", "config=0x0"},
                    {"events/vcs1-busy", "config=0x9"}});
    if (denied()) {
        GTEST_SKIP() << "needs privilege: machine-wide perf events";
    }
    EXPECT_NEAR(median("gpu.utilization"), 50, 5);
    EXPECT_NEAR(median("gpu.engine.utilization", "video"), 50, 5);
    EXPECT_EQ(shownPart("gpu.engine.utilization", "render"), "0");
}

TEST_F(IntelOnSoftwarePmu, XeIsActiveOverTotalTicksAndItsCountersAreClosedForSleep)
{
    addXe();
    if (denied()) {
        GTEST_SKIP() << "needs privilege: machine-wide perf events";
    }
    EXPECT_NEAR(median("gpu.engine.utilization", "rcs"), 100, 10);
    EXPECT_EQ(shownPart("gpu.engine.utilization", "ccs"), "absent");
    EXPECT_EQ(openCounters(), 2);
    setFile("power/runtime_status", "suspending");
    collect();
    EXPECT_EQ(shown("gpu.utilization"), "asleep");
    EXPECT_EQ(openCounters(), 0);
}

TEST_F(IntelOnSoftwarePmu, AnOrdinaryUserGetsTheClientsLowerBoundsAndTheRemedy)
{
    if (parseNumber<int>(FileRoot().read("/proc/sys/kernel/perf_event_paranoid").valueOr("")).value_or(0) <= 0) {
        GTEST_SKIP() << "this machine lets every user count machine-wide events";
    }
    addXe();
    setClient(job, 3, 1, "drm-resident-vram0:\t5 KiB\ndrm-cycles-rcs:\t0\ndrm-total-cycles-rcs:\t0");
    ASSERT_EQ(chmod(tree.path().c_str(), 0755), 0);
    {
        const Unprivileged user;
        EXPECT_TRUE(denied());
    }
    setClient(job, 3, 1, "drm-resident-vram0:\t5 KiB\ndrm-cycles-rcs:\t30\ndrm-total-cycles-rcs:\t100");
    collect();
    EXPECT_EQ(shown("gpu.utilization"), "30 lower-bound");
    EXPECT_EQ(shown("gpu.memory.used"), "5120 lower-bound");
    EXPECT_EQ(shown("gpu.memory.total"), "unsupported");
}

/// A header with the count, then system memory and VRAM in 11 words each: class, size, and free (i915) or used (xe).
std::string regionsAnswer(std::size_t headerWords, std::uint64_t figure)
{
    std::vector<std::uint64_t> words{2};
    words.resize(headerWords);
    words.insert(words.end(), {0, 64'000, 7, 0, 0, 0, 0, 0, 0, 0, 0, 1, 16'000, figure, 0, 0, 0, 0, 0, 0, 0, 0});
    return {reinterpret_cast<const char*>(words.data()), words.size() * sizeof words[0]};
}

TEST(IntelRegions, I915TellsWhatIsFreeAndXeWhatIsUsed)
{
    EXPECT_EQ(parseIntelRegions("i915", regionsAnswer(2, 6000)).value().used, 10'000);
    EXPECT_EQ(parseIntelRegions("xe", regionsAnswer(1, 6000)).value().used, 6000);
    EXPECT_EQ(parseIntelRegions("xe", regionsAnswer(1, 6000)).value().total, 16'000);
}

TEST(IntelRegions, WhatTheDriverHidesIsNotZero)
{
    EXPECT_EQ(parseIntelRegions("i915", regionsAnswer(2, 16'000)).value().used, std::nullopt);
    EXPECT_EQ(parseIntelRegions("xe", regionsAnswer(1, 0)).value().used, std::nullopt);
    EXPECT_FALSE(parseIntelRegions("xe", regionsAnswer(1, 6000).substr(0, 150)));
}

} // namespace
} // namespace loadline::test

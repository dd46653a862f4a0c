#include "tests/unit/dram/dram_fixture.h"

namespace loadline::test {
namespace {

using namespace std::chrono_literals;

class DramReopening : public Dram {
protected:
    DramReopening()
    {
        addChannel(0, "0,18");
        tree.write("/sys/devices/system/cpu/online", "0-35\n");
        collect();
    }

    void resume()
    {
        first = true;
        collect();
    }
    void takeCpu18Offline() const
    {
        addChannel(0, "0,19");
        tree.write("/sys/devices/system/cpu/online", "0-17,19-35\n");
    }
    void detachCpu18()
    {
        counters.at({20, 18, reads}).detached = true;
        counters.at({20, 18, writes}).detached = true;
    }
};

TEST_F(DramReopening, HappensAfterASuspendAndNotOtherwise)
{
    collect({}, 24h);
    EXPECT_EQ(opens, 4);
    detachCpu18();
    resume();
    collect({{{20, 18, reads}, {10}}});
    EXPECT_EQ(shown("dram.total"), "640");
}

TEST_F(DramReopening, FollowsTheCpuMaskAfterHotplugAndLosesNoInterval)
{
    takeCpu18Offline();
    collect({{{20, 18, reads}, {1}}});
    EXPECT_EQ(shown("dram.total"), "64");
    collect({{{20, 19, reads}, {10}}});
    EXPECT_EQ(shown("dram.total"), "640");
}

TEST_F(DramReopening, ThatIsRefusedKeepsTheWorkingCounters)
{
    refusals = {{0, std::errc::permission_denied}, {19, std::errc::too_many_files_open}};
    takeCpu18Offline();
    collect();
    resume();
    collect({{{20, 0, reads}, {1}}, {{20, 18, reads}, {10}}});
    EXPECT_EQ(shown("dram.total"), "704");
    EXPECT_EQ(batch.status("dram")->problem, std::nullopt);
}

TEST_F(DramReopening, ThatCannotReadSysfsKeepsTheWorkingCounters)
{
    for (const char* lost : {"/uncore_imc_0/events/cas_count_read.unit", "/uncore_imc_0"}) {
        tree.remove(std::string("/sys/bus/event_source/devices") + lost);
        resume();
        collect({{{20, 18, reads}, {10}}});
        EXPECT_EQ(shown("dram.total"), "640") << lost;
    }
}

TEST_F(DramReopening, ReplacesACounterWhoseTimeStandsStill)
{
    detachCpu18();
    collect();
    EXPECT_EQ(shown("dram.total"), "partial: only 2 of 4 memory-controller counters answered");
    collect({}, 10s);
    collect({{{20, 18, reads}, {10}}});
    EXPECT_EQ(shown("dram.total"), "640");
}

TEST_F(DramReopening, OfADeadCounterAsksForPermissionWhileTheOtherSocketGoesOn)
{
    refusals = {{0, std::errc::permission_denied}, {18, std::errc::permission_denied}};
    detachCpu18();
    collect({}, 10s);
    collect({{{20, 0, reads}, {10}}});
    EXPECT_EQ(shown("dram.total", "socket0"), "640");
    EXPECT_EQ(batch.status("dram")->problem, GapReason::Denied);

    refusals.clear();
    collect({}, 10s);
    collect({{{20, 18, reads}, {1}}});
    EXPECT_EQ(shown("dram.total"), "64");
}

TEST_F(Dram, AmdsCountersAreReopenedTwiceADayAndNeverReadAsZeroWhenStuck)
{
    addPmu(tree, "amd_umc_0", 20, "0", {{"event", "config:0-7"}, {"rdwrmask", "config:8-9"}});
    collect();
    collect({}, 12h);
    EXPECT_EQ(opens, 4);

    counters.at({20, 0, 0x10a}).totals[0] = 0xffff'ffff'ffff;
    collect();
    collect();
    EXPECT_EQ(shown("dram.total"), "partial: only 1 of 2 memory-controller counters answered");
}

} // namespace
} // namespace loadline::test

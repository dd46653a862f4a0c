#include "tests/unit/dram/dram_fixture.h"

namespace loadline::test {
namespace {

class DramFromResctrl : public Dram {
protected:
    DramFromResctrl() { set("mon_data/mon_L3_00", "1000"); }

    void set(std::string_view domain, std::string_view bytes) const
    {
        tree.write(fmt::format("/sys/fs/resctrl/{}/mbm_total_bytes", domain), fmt::format("{}\n", bytes));
    }
};

TEST_F(DramFromResctrl, AddsDomainsAndControlGroupsButNotTheirParts)
{
    const auto setAll = [&](std::string_view bytes) {
        for (const char* domain : {"mon_data/mon_L3_00", "mon_data/mon_L3_02", "batch/mon_data/mon_L3_00",
                                   "mon_groups/job/mon_data/mon_L3_00", "mon_data/mon_L3_00/mon_sub_L3_00"}) {
            set(domain, bytes);
        }
    };
    setAll("1000");
    collect();
    setAll("1100");
    collect();
    EXPECT_EQ(shown("dram.total"), "300 approximate");
    EXPECT_EQ(shown("dram.read"), "absent");
    EXPECT_EQ(batch.status("dram")->problem, std::nullopt);
}

TEST_F(DramFromResctrl, AWordADropAJumpOrANewGroupIsAGap)
{
    const auto after = [&](std::string_view bytes) {
        set("mon_data/mon_L3_00", bytes);
        collect();
        return shown("dram.total");
    };
    collect();
    EXPECT_EQ(after("Unavailable"), "failed: a resctrl counter reads \"Unavailable\"");
    EXPECT_EQ(after("5000"), "failed: a resctrl counter started again");
    EXPECT_EQ(after("10"), "failed: a resctrl counter started again");
    EXPECT_EQ(after("9000000000000000"), "failed: a counter jumped by more than the memory can move");
    set("batch/mon_data/mon_L3_00", "77");
    EXPECT_EQ(after("20"), "partial: the resctrl groups changed");
    EXPECT_EQ(after("50"), "30 approximate");
}

TEST_F(DramFromResctrl, StandsInOnlyWhileTheControllersAreRefused)
{
    addChannel(0);
    refusals[0] = std::errc::permission_denied;
    collect();
    set("mon_data/mon_L3_00", "1500");
    collect();
    EXPECT_EQ(shown("dram.total"), "500 approximate");
    EXPECT_EQ(batch.status("dram")->problem, GapReason::Denied);

    refusals.clear();
    collect({}, std::chrono::seconds(10));
    set("mon_data/mon_L3_00", "9000");
    collect({{{20, 0, reads}, {10}}});
    EXPECT_EQ(shown("dram.total"), "640");
}

} // namespace
} // namespace loadline::test

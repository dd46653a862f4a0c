#include "core/collect/dram/dram_collector.h"
#include "core/model/text.h"
#include "tests/support/unprivileged.h"
#include "tests/unit/dram/imc_tree.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <thread>

#include <sys/stat.h>

namespace loadline::test {
namespace {

/// The real system call. PMU type 1 with config 0 is the kernel's CPU clock, which counts 10^9 a second.
class DramOnSoftwarePmu : public testing::Test {
protected:
    DramOnSoftwarePmu()
    {
        for (const char* name : {"uncore_imc_0", "uncore_imc_1"}) {
            addImcPmu(tree, name, 1, "0", {{"cas_count_read", "event=0x00"}, {"cas_count_write", "event=0x00"}});
        }
    }

    Batch collect(bool baseline) const
    {
        Batch batch;
        collector->collect({.baseline = baseline}, batch);
        return batch;
    }

    ScratchTree tree;
    std::unique_ptr<Collector> collector = makeDramCollectorWith({tree.root()}, openPerfCounter);
};

TEST_F(DramOnSoftwarePmu, ReadsTheKnownRate)
{
    if (collect(true).status("dram")->problem == GapReason::Denied) {
        GTEST_SKIP() << "needs privilege: machine-wide perf events";
    }
    // The count and its times are not read at one instant, so a stall of a virtual CPU can spoil one interval.
    std::vector<double> totals;
    for (int interval = 0; interval < 3; ++interval) {
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
        const Batch batch = collect(false);
        ASSERT_EQ(*batch.find("dram.coverage", {.device = "all"}), Reading(100));
        totals.push_back(batch.find("dram.total", {.device = "all"})->value().value_or(0));
    }
    std::ranges::sort(totals);
    EXPECT_NEAR(totals[1] / (4 * 64e9), 1, 0.01);
}

TEST_F(DramOnSoftwarePmu, AnOrdinaryUserIsToldTheLevel)
{
    const std::string path = "/proc/sys/kernel/perf_event_paranoid";
    const std::string level = FileRoot().readTrimmed(path).valueOr("");
    if (parseNumber<int>(level).value_or(0) <= 0) {
        GTEST_SKIP() << "this machine lets every user count machine-wide events";
    }
    tree.write(path, level);
    ASSERT_EQ(chmod(tree.path().c_str(), 0755), 0);
    const Unprivileged user;
    collect(true);
    const Batch batch = collect(false);
    const Gap* gap = batch.find("dram.total", {.device = "all"})->gap();
    ASSERT_NE(gap, nullptr);
    EXPECT_EQ(describe(*gap), "denied: perf_event_paranoid is " + level);
}

} // namespace
} // namespace loadline::test

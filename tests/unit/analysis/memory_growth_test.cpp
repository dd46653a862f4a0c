#include "tests/unit/analysis/scene.h"

#include <gtest/gtest.h>

#include <cmath>

namespace loadline::test {
namespace {

constexpr double mib = 1 << 20;
constexpr std::string_view growthId = "memory-growth";
using Mebibytes = std::function<double(double seconds)>;

struct Program : Scene {
    Program(double seconds, const Mebibytes& size) : Scene(seconds), root(process("train"))
    {
        for (const MetricId what : std::initializer_list<MetricId>{"process.memory.private", "tree.memory.anonymous",
                                                                   "tree.memory.pss.anonymous"}) {
            follow(what, root, size);
        }
        set("memory.available", {}, 3600 * mib);
    }

    void follow(MetricId what, const Subject& subject, const Mebibytes& size)
    {
        set(what, subject, [size](double time) { return size(time) * mib; });
    }

    Subject root;
};

bool grows(double seconds, const Mebibytes& size)
{
    return Program(seconds, size).finding(growthId).has_value();
}

double leak(double time)
{
    return 100 + time;
}

TEST(MemoryGrowth, GivesItsRateAndTheTimeToTheNearerLimit)
{
    Program program(60, leak);
    Finding finding = program.finding(growthId).value();
    EXPECT_NEAR(finding.evidence.front().value, mib, 1);
    EXPECT_TRUE(finding.summary.ends_with("would use up the machine's memory in 1 h.")) << finding.summary;

    program.set("tree.memory.limit", program.root, 280 * mib);
    finding = program.finding(growthId).value();
    EXPECT_TRUE(finding.summary.ends_with("would reach its cgroup's limit in 2 min.")) << finding.summary;
}

TEST(MemoryGrowth, AnswersFromThirtySeconds)
{
    EXPECT_TRUE(grows(30, leak));
    EXPECT_EQ(Program(29, leak).whyUnchecked(growthId), "it needs 30 s of data");
    EXPECT_TRUE(Scene(60).whyUnchecked(growthId));
}

TEST(MemoryGrowth, NeedsEightMebibytesAndOnePercent)
{
    EXPECT_TRUE(grows(60, [](double time) { return 100 + time * 9 / 60; }));
    EXPECT_FALSE(grows(60, [](double time) { return 100 + time * 7 / 60; }));
    EXPECT_TRUE(grows(60, [](double time) { return 5000 + time; }));
    EXPECT_FALSE(grows(60, [](double time) { return 7000 + time; }));
}

TEST(MemoryGrowth, IsFoundAfterAStartUnderASawtoothInStepsAndLate)
{
    EXPECT_TRUE(grows(40, [](double time) { return std::min(time, 3.0) * 300 + time; }));
    EXPECT_TRUE(grows(120, [](double time) { return time + 10 * std::fmod(time, 4); }));
    EXPECT_TRUE(grows(60, [](double time) { return 20 * std::floor(time / 3); }));
    EXPECT_TRUE(grows(200, [](double time) { return std::max(time, 120.0); }));
    EXPECT_TRUE(grows(3600, [](double time) { return std::max(time - 3400, 100.0); }));
}

TEST(MemoryGrowth, IsNotAWarmUpOrAStep)
{
    for (const double end : {5, 20, 40, 54}) {
        EXPECT_FALSE(grows(60, [end](double time) { return 10 * std::min(time, end); })) << end;
        EXPECT_FALSE(grows(60, [end](double time) { return 500 * (1 - std::exp(-time / end)); })) << end;
        EXPECT_FALSE(grows(60, [end](double time) { return (time > end ? 500 : 100) + time / 100; })) << end;
    }
}

TEST(MemoryGrowth, IsNotASawtooth)
{
    for (const double period : {1.3, 4.0, 7.0, 11.0, 19.0, 31.0, 55.0, 70.0}) {
        EXPECT_FALSE(grows(100, [period](double time) { return 10 * std::fmod(time, period); })) << period;
    }
    EXPECT_FALSE(grows(190, [](double time) { return 10 * std::fmod(time, 100); }));
}

TEST(MemoryGrowth, IsNotAMappedFile)
{
    Program program(60, [](double) { return 100; });
    for (const MetricId what :
         std::initializer_list<MetricId>{"process.memory.rss", "process.memory.file", "tree.memory.pss"}) {
        program.follow(what, program.root, leak);
    }
    EXPECT_FALSE(program.finding(growthId));
    EXPECT_FALSE(program.whyUnchecked(growthId));
}

TEST(MemoryGrowth, NamesTheKindThatGrowsFastest)
{
    Program program(60, leak);
    program.follow("process.memory.hugetlb", program.root, [](double time) { return 2 * time; });
    EXPECT_EQ(program.finding(growthId).value().summary,
              "The hugetlb memory of train (100) grew steadily by 120 MiB a minute.");

    program.follow("tree.memory.tmpfs", program.root, [](double time) { return 3 * time; });
    EXPECT_EQ(program.finding(growthId).value().summary,
              "The files in RAM (/dev/shm or /tmp) of train (100) grew steadily by 180 MiB a minute.");

    program.follow("process.memory.hugetlb", program.root, [](double) { return 4096; });
    program.follow("tree.memory.tmpfs", program.root, [](double time) { return 100 * std::fmod(time, 7); });
    EXPECT_TRUE(program.finding(growthId).value().summary.starts_with("The memory of train (100) grew"));
}

TEST(MemoryGrowth, OfFilesWithNoKnownWriterIsNotPutDownToTheJob)
{
    Program program(60, [](double) { return 100; });
    program.follow("tree.memory.tmpfs.unattributed", program.root, [](double time) { return 3 * time; });
    EXPECT_EQ(program.finding(growthId).value().summary,
              "The files in RAM (/dev/shm or /tmp) grew steadily by 180 MiB a minute while train (100) ran. "
              "Which program wrote them is not known.");

    program.follow("process.memory.private", program.root, leak);
    EXPECT_TRUE(program.finding(growthId).value().summary.starts_with("The memory of train (100) grew"));
}

TEST(MemoryGrowth, SurvivesTheFreeingAtExit)
{
    Program program(40, [](double time) { return time > 39 ? 5 : leak(time); });
    program.exits(program.root);
    EXPECT_TRUE(program.finding(growthId));
}

TEST(MemoryGrowth, TellsCopiedPagesFromWorkersThatEachLeak)
{
    Program program(60, [](double) { return 500; });
    program.follow("tree.memory.pss.anonymous", program.root, leak);
    EXPECT_NE(program.finding(growthId).value().summary.find("forked workers"), std::string::npos);

    program.follow("tree.memory.anonymous", program.root, leak);
    EXPECT_NE(program.finding(growthId).value().summary.find("and its descendants"), std::string::npos);

    program.follow("process.memory.private", program.process("loader", true, program.root), leak);
    EXPECT_TRUE(program.finding(growthId).value().summary.starts_with("The memory of loader (101) grew"));
}

} // namespace
} // namespace loadline::test

#include "tests/unit/analysis/gpu_scene.h"

#include <gtest/gtest.h>

#include <cmath>

namespace loadline::test {
namespace {

TEST(GpuMemoryPressure, IsAFullGpuButNotAUsualReservation)
{
    GpuScene scene;
    const Subject gpu = scene.gpuOf(scene.job, 70);
    scene.set("gpu.memory.used", gpu, 0.92 * 80 * gib);
    EXPECT_EQ(scene.verdicts(), "");

    scene.set("gpu.memory.used", gpu, 0.98 * 80 * gib);
    EXPECT_EQ(scene.summaryOf("gpu-memory-pressure"), "The memory of GPU 0 was 98 % full.");
    EXPECT_NE(scene.finding("gpu-memory-pressure").value().advice.find("up front"), std::string::npos);
}

TEST(GpuMemoryPressure, IsMemoryThatWasPushedOut)
{
    GpuScene scene;
    const Subject gpu = scene.gpuOf(scene.job, 70);
    scene.set("process.gpu.memory.evicted", GpuScene::on(gpu, scene.job), 2 * gib);
    EXPECT_EQ(scene.summaryOf("gpu-memory-pressure"),
              "The job's memory on GPU 0 spilled: 2 GiB of it was pushed out to system memory.");
}

TEST(GpuMemoryPressure, AnApuGoesByItsSystemMemoryAndNotItsCarveOut)
{
    GpuScene scene;
    const Subject gpu = scene.gpuOf(scene.job, 70);
    scene.set("gpu.memory.total", gpu, 0.5 * gib);
    scene.set("gpu.memory.used", gpu, 0.5 * gib);
    scene.set("process.gpu.memory.evicted", GpuScene::on(gpu, scene.job), 2 * gib);
    scene.set("gpu.memory.system.total", gpu, 100 * gib);
    scene.set("gpu.memory.system.used", gpu, 60 * gib);
    EXPECT_EQ(scene.verdicts(), "");

    scene.set("gpu.memory.system.used", gpu, 99 * gib);
    EXPECT_EQ(scene.summaryOf("gpu-memory-pressure"), "The system memory available to GPU 0 was 99 % full.");
}

TEST(GpuMemoryPressure, SharedMemoryGoesByWhatTheHostHasLeft)
{
    GpuScene scene;
    const Subject gpu = scene.gpuOf(scene.job, 70);
    scene.device(gpu).sharedMemory = true;
    scene.set("gpu.memory.free", gpu, 0.8 * gib);
    EXPECT_EQ(scene.summaryOf("gpu-memory-pressure"), "The system memory available to GPU 0 was 99 % full.");
}

struct GpuMemoryGrowth : testing::Test {
    GpuScene scene{60};
    Subject gpu = scene.gpuOf(scene.job, 70);

    void use(const std::function<double(double)>& gibibytes)
    {
        const Scene::Shape bytes = [gibibytes](double time) { return gibibytes(time) * gib; };
        scene.set("gpu.memory.used", gpu, bytes);
        scene.set("process.gpu.memory", GpuScene::on(gpu, scene.job), bytes);
    }
};

TEST_F(GpuMemoryGrowth, GivesTheRateAndTheTimeLeft)
{
    use([](double time) { return 14 + time / 10; });
    EXPECT_EQ(scene.verdicts(), "gpu-memory-growth");
    EXPECT_EQ(scene.summaryOf("gpu-memory-growth"),
              "The memory of train (100) on GPU 0 grew steadily by 6 GiB a minute, which fills the rest in 10 min.");
}

TEST_F(GpuMemoryGrowth, IsNotAWarmUpOrASawtoothOrANeighboursLeak)
{
    use([](double time) { return 40 - 30 * std::exp(-time / 8); });
    EXPECT_EQ(scene.verdicts(), "");
    use([](double time) { return 10 + std::fmod(time, 7); });
    EXPECT_EQ(scene.verdicts(), "");
    use([](double) { return 10; });
    scene.set("gpu.memory.used", gpu, [](double time) { return (20 + time / 10) * gib; });
    EXPECT_EQ(scene.verdicts(), "");
    EXPECT_EQ(scene.whyUnchecked("gpu-memory-growth"), std::nullopt);
}

TEST_F(GpuMemoryGrowth, GoesByTheDeviceWhereProcessesHaveNoFigure)
{
    use([](double time) { return 14 + time / 10; });
    scene.set("process.gpu.memory", GpuScene::on(gpu, scene.job), Gap{GapReason::Unsupported, "WSL", ""});
    EXPECT_TRUE(scene.summaryOf("gpu-memory-growth").starts_with("The memory on GPU 0 grew steadily by 6 GiB"));
}

struct DramBound : testing::Test {
    GpuScene scene;
    Subject all{.device = "all"};

    DramBound() { scene.set("dram.peak", all, Reading(200e9, Qualifier::Approximate)); }
};

TEST_F(DramBound, AllowsForAnEstimatedPeakThatNoCodeReaches)
{
    scene.set("dram.total", all, 144e9);
    EXPECT_EQ(scene.summaryOf("dram-bound"), "DRAM traffic of the whole machine was near the ceiling: 144 GB/s, 72 % "
                                             "of the estimated peak of 200 GB/s.");
    scene.set("dram.peak", all, 200e9);
    EXPECT_EQ(scene.verdicts(), "");
    scene.set("dram.total", all, 180e9);
    EXPECT_EQ(scene.verdicts(), "dram-bound");
}

TEST_F(DramBound, FindsOneSaturatedSocket)
{
    scene.set("dram.total", all, 85e9);
    scene.set("dram.total", {.device = "socket0"}, 5e9);
    scene.set("dram.total", {.device = "socket1"}, 80e9);
    EXPECT_TRUE(scene.summaryOf("dram-bound").starts_with("DRAM traffic on socket1 was near the ceiling: 80 GB/s"));
}

TEST_F(DramBound, IsNotSaidOfAnIdleJob)
{
    scene.set("dram.total", all, 160e9);
    scene.set("tree.cpu", scene.job, 1);
    EXPECT_EQ(scene.verdicts(), "");
    scene.set("tree.cpu", scene.job, 700);
    EXPECT_EQ(scene.verdicts(), "dram-bound");
}

TEST_F(DramBound, IsUncheckedWithoutFiguresToTrust)
{
    for (const Reading& traffic :
         {Reading(Gap{GapReason::Denied, "no", ""}), Reading(160e9, Qualifier::Unreliable), Reading(400e9)}) {
        scene.set("dram.total", all, traffic);
        EXPECT_TRUE(scene.whyUnchecked("dram-bound"));
        EXPECT_EQ(scene.verdicts(), "");
    }
}

} // namespace
} // namespace loadline::test

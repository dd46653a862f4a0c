#include "core/collect/process/origin.h"

#include "core/model/cgroup_path.h"
#include "tests/unit/sampling/sampler_fixture.h"

#include <thread>

namespace loadline::test {
namespace {

using namespace std::literals;

std::string containerId()
{
    return "3f2a9c1b7d44" + std::string(52, 'e');
}

TEST(Origin, ContainersAreNamedFromTheirCgroups)
{
    const std::string id = containerId();
    const std::vector<Container> containers{
        {"Docker 3f2a9c1b7d44", "/system.slice/docker-" + id + ".scope"},
        {"Docker 3f2a9c1b7d44", "/docker/" + id},
        {"Podman 3f2a9c1b7d44", "/user.slice/user-1000.slice/user@1000.service/user.slice/libpod-" + id + ".scope"},
        {"Kubernetes 3f2a9c1b7d44", "/kubepods.slice/kubepods-pod1b2c.slice/cri-containerd-" + id + ".scope"},
        {"Kubernetes 3f2a9c1b7d44", "/kubepods/burstable/pod1b2c/" + id},
        {"Slurm job 812", "/system.slice/slurmstepd.scope/job_812"},
        {"Slurm job 812", "/slurm/uid_1000/job_812"}};
    for (const Container& container : containers) {
        EXPECT_EQ(containerOf(container.cgroup), container) << container.cgroup;
        EXPECT_EQ(containerOf(container.cgroup + "/step_0/user"), container) << container.cgroup;
    }
    for (const std::string& path : {""s, "/"s, "/system.slice/docker.service"s, "/ci/job_812"s, "/slurm/job_"s,
                                    "/machine.slice/libpod-conmon-" + id + ".scope", "/other/" + id}) {
        EXPECT_EQ(containerOf(path), std::nullopt) << path;
    }
}

TEST(Origin, AJobsHierarchyIsPreferred)
{
    EXPECT_EQ(mainCgroup("5:memory:/slurm/uid_1/job_7\n0::/system.slice/slurmd.service\n"), "/slurm/uid_1/job_7");
    EXPECT_EQ(mainCgroup("5:memory:/a/long/path\n0::/b\n"), "/b");
    EXPECT_EQ(mainCgroup("5:memory:/a\n0::/\n"), "/a");
    EXPECT_EQ(mainCgroup(""), "");
}

TEST(Origin, TheInnermostLaunchersRankCounts)
{
    EXPECT_EQ(rankIn("SLURM_PROCID=1\0LOCAL_RANK=3\0RANK=11\0"sv), 11);
    EXPECT_EQ(rankIn("OMPI_COMM_WORLD_RANK=0\0"sv), 0);
    EXPECT_EQ(rankIn("RANK=captain\0PMI_RANK=2\0"sv), 2);
    EXPECT_EQ(rankIn("PMIX_RANK=5"sv), 5);
    EXPECT_EQ(rankIn("RANK=-1\0LOCAL_RANK=3\0NOTE=RANK=4\0"sv), std::nullopt);
}

class Origins : public SamplerTest {
protected:
    /// The details come from another thread, and a list waits for them only briefly.
    ProcessRow rowWith(const std::string& commandLine)
    {
        const auto deadline = std::chrono::steady_clock::now() + 60s;
        while (std::chrono::steady_clock::now() < deadline) {
            for (const ProcessRow& row : sampler->processList().changed) {
                if (row.commandLine == commandLine && !row.cgroup.empty()) {
                    return row;
                }
            }
            std::this_thread::yield();
        }
        return {};
    }
};

TEST_F(Origins, RowsTellContainerAndRankAndTheEnvironmentIsReadOnce)
{
    FakeTask job{.pid = 100};
    putProcess(job, "train");
    tree.write("/proc/100/cgroup", "0::/slurm/job_812/step_0\n");
    tree.write("/proc/100/environ", "TOKEN=secret\0RANK=3\0"sv);
    settings.watch.names = {"job"};
    start(); // Its details are first read with nobody looking at the list.
    settings.processList = true;
    sampler->apply(settings);
    const ProcessRow row = rowWith("train");
    EXPECT_EQ(row.cgroup, "/slurm/job_812/step_0");
    EXPECT_EQ(row.container, "Slurm job 812");
    EXPECT_EQ(row.rank, 3);

    tree.write("/proc/100/environ", "RANK=4\0"sv);
    job.cpu += 10;
    putProcess(job, "train epoch 2");
    tick(11s);
    EXPECT_EQ(rowWith("train epoch 2").rank, 3);
}

} // namespace
} // namespace loadline::test

#include "core/model/text.h"
#include "tests/unit/nvidia/simulated_nvidia.h"

#include <fmt/format.h>

#include <algorithm>

namespace loadline::test {
namespace {

using namespace std::chrono_literals;
using namespace std::string_literals;

constexpr auto oneHostPid = R"({"gpus": [{"processes": [{"pid": 90210, "compute_mib": 5000, "utilization": 88}]}]})";
constexpr auto sandboxAsPidOne = R"({"gpus": [{"processes": [{"pid": 1, "compute_mib": 5000, "utilization": 88}]}]})";

class NvidiaContainer : public SimulatedNvidia {
protected:
    using Names = std::vector<std::string>;

    NvidiaContainer()
    {
        tree.remove("/proc/self");
        tree.link("/proc/self/ns/pid", "pid:[4026532999]");
        useFakeLibrary();
    }

    TaskId addHolder(const FakeTask& process, const Names& files, const std::string& environment = {}) const
    {
        tree.writeProcess(process);
        tree.write(fmt::format("/proc/{}/environ", process.pid), environment);
        for (int descriptor = 3; const std::string& file : files) {
            tree.link(fmt::format("/proc/{}/fd/{}", process.pid, descriptor++), "/dev/" + file);
        }
        return process.id();
    }

    TaskId watchHolder(const FakeTask& process, const Names& files = {"nvidia0"}, const std::string& environment = {})
    {
        tick.watched.push_back({.id = addHolder(process, files, environment)});
        return process.id();
    }

    /// Those on which both of the process's series are gaps.
    Names unmatchedGpus(TaskId process) const
    {
        Names ids;
        for (const DeviceInfo& device : batch.devices) {
            if (gap("process.gpu.memory", device.id, process) && gap("process.gpu.utilization", device.id, process)) {
                ids.push_back(device.id);
            }
        }
        return ids;
    }

    Reading reading(MetricId metricId, TaskId process) const
    {
        const Reading* found = batch.find(metricId, {"A", process});
        return found != nullptr ? *found : Gap{GapReason::Failed, "no such series", ""};
    }

    bool hasSeriesOf(Pid pid) const
    {
        return std::ranges::any_of(batch.measurements,
                                   [&](const auto& each) { return each.subject.process.id == pid; });
    }
};

TEST_F(NvidiaContainer, OnlyAProcessWithTheGpuOpenIsNamed)
{
    addProcess(10, "another user's");
    tree.write("/proc/10/fd/0", ""); // Listed, but it cannot be followed.
    const TaskId trainer = addHolder({.pid = 11, .name = "trainer"}, {"nvidia0"});
    simulate(R"({"gpus": [{"processes": [{"pid": 10, "compute_mib": 5}, {"pid": 11, "compute_mib": 3}]}]})");
    collect();
    EXPECT_EQ(batch.processes, (std::vector<ProcessInfo>{{.id = {10}}, {.id = trainer, .name = "trainer"}}));
    EXPECT_EQ(value("process.gpu.memory", "A", {10}), 5 * mebibyte);
    EXPECT_NE(status("gpu-process").detail.find("namespace"), std::string::npos);
}

TEST_F(NvidiaContainer, ADriverThatGivesOurPidsIsExactAndOtherHoldersGetNoSeries)
{
    const TaskId trainer = watchHolder({.pid = 11});
    watchHolder({.pid = 12});
    simulate(R"({"gpus": [{"processes": [{"pid": 11, "compute_mib": 5000, "utilization": 88}]}]})");
    collect();
    EXPECT_EQ(reading("process.gpu.utilization", trainer), Reading(88));
    EXPECT_FALSE(hasSeriesOf(12));
    EXPECT_EQ(status("gpu-process").problem, std::nullopt);
}

TEST_F(NvidiaContainer, BesideAPidOfAnotherNamespaceAMatchIsChanceAndGetsNoName)
{
    addHolder({.pid = 10, .name = "bystander"}, {"null"});
    addHolder({.pid = 11, .name = "trainer"}, {"nvidia0"});
    simulate(R"({"gpus": [{"processes": [{"pid": 10, "compute_mib": 5}, {"pid": 11, "compute_mib": 3}]}]})");
    collect();
    EXPECT_EQ(batch.processes, (std::vector<ProcessInfo>{{.id = {10}}, {.id = {11}}}));
    EXPECT_EQ(value("process.gpu.memory", "A", {11}), 3 * mebibyte);
}

TEST_F(NvidiaContainer, ADriverThatGaveHostPidsIsNotBelievedWhenALaterOneFitsByChance)
{
    const TaskId first = watchHolder({.pid = 11});
    watchHolder({.pid = 12});
    simulate(oneHostPid);
    collect();
    collect(30s);
    simulate(R"({"gpus": [{"processes": [{"pid": 11, "compute_mib": 3}]}]})");
    collect();
    EXPECT_EQ(value("process.gpu.memory", "A", {11}), 3 * mebibyte);
    EXPECT_EQ(unmatchedGpus(first), Names{"A"});
}

TEST_F(NvidiaContainer, AProcessIsNotGivenAPidThatWasListedBeforeItStarted)
{
    simulate(R"({"gpus": [{"processes": [{"pid": 11, "compute_mib": 5000, "utilization": 99}]}]})");
    collect();
    const TaskId job = watchHolder({.pid = 11, .started = 101'000}); // 9 s after the list above.
    for (const auto wait : {10s, 30s}) {
        collect(wait);
        EXPECT_EQ(value("process.gpu.utilization", "A", {11}), 99);
        EXPECT_EQ(unmatchedGpus(job), Names{}) << "a neighbour's GPU is not the job's";
    }
}

TEST_F(NvidiaContainer, APidIsMappedIntoTheHostsProc)
{
    tree.write("/proc/self/status", "Name:\tloadline\nNSpid:\t5000\t3\n");
    addProcess(10, "kworker");
    for (const Pid pid : {4000, 4121}) {
        const std::string folder = "/proc/" + std::to_string(pid);
        addHolder({.pid = pid}, {"nvidiactl"});
        tree.write(folder + "/status", "Name:\tjob\nNSpid:\t" + std::to_string(pid) + "\t10\n");
        tree.link(folder + "/ns/pid", pid == 4121 ? "pid:[4026532999]" : "pid:[4026532111]");
    }
    simulate(R"({"gpus": [{"processes": [{"pid": 10, "compute_mib": 5}]}]})");
    collect();
    EXPECT_EQ(value("process.gpu.memory", "A", FakeTask{.pid = 4121}.id()), 5 * mebibyte);
}

TEST_F(NvidiaContainer, TheOnlyHolderGetsTheOnlyHostPidApproximatelyUntilThereIsAnother)
{
    const TaskId job = watchHolder({.pid = 20}, {"nvidia0", "nvidia-uvm"});
    addHolder({.pid = 30, .name = "nvtop"}, {"nvidia0"});
    simulate(oneHostPid);
    collect();
    EXPECT_EQ(reading("process.gpu.memory", job), Reading(5000 * mebibyte, Qualifier::Approximate));
    EXPECT_EQ(reading("process.gpu.utilization", job), Reading(88, Qualifier::Approximate));
    EXPECT_FALSE(hasSeriesOf(90210));
    EXPECT_EQ(status("gpu-process").problem, GapReason::Partial);

    addHolder({.pid = 40}, {"nvidia0", "nvidia-uvm"});
    collect(5s);
    EXPECT_EQ(unmatchedGpus(job), Names{"A"});
    EXPECT_EQ(value("process.gpu.utilization", "A", {90210}), 88);
    EXPECT_FALSE(hasSeriesOf(40));
}

TEST_F(NvidiaContainer, AForkedWorkerThatInheritedTheFilesIsNoRival)
{
    const TaskId job = watchHolder({.pid = 20});
    watchHolder({.pid = 21, .parent = 20});
    for (const FakeTask& process : {FakeTask{.pid = 20}, FakeTask{.pid = 21, .parent = 20}}) {
        const std::string line = process.statLine();
        std::vector<std::string_view> fields = split(line, ' ');
        fields.at(27) = "140730000000000"; // startstack is field 28 (proc(5)).
        tree.write(fmt::format("/proc/{}/stat", process.pid), fmt::format("{}", fmt::join(fields, " ")));
    }
    simulate(oneHostPid);
    collect();
    EXPECT_EQ(value("process.gpu.utilization", "A", job), 88);
    EXPECT_FALSE(hasSeriesOf(21));
}

TEST_F(NvidiaContainer, TheJobsGpusAreThoseItHoldsOpenAndMayUse)
{
    // By address the order is A, B, C, D. Nobody uses D.
    simulate(R"({"gpus": [
        {"minor": 2, "processes": [{"pid": 900, "compute_mib": 500}, {"pid": 901, "compute_mib": 500}]},
        {"minor": 0, "processes": [{"pid": 902, "compute_mib": 500}, {"pid": 903, "compute_mib": 500}]},
        {"minor": 1, "processes": [{"pid": 904, "compute_mib": 500}, {"pid": 905, "compute_mib": 500}]},
        {"minor": 3}]})");
    const Names all{"nvidiactl", "nvidia0", "nvidia1", "nvidia2", "nvidia3"};
    const std::vector<std::pair<TaskId, Names>> cases{
        {watchHolder({.pid = 20}, all), {"A", "B", "C"}},
        {watchHolder({.pid = 21}, {"nvidia0"}), {"B"}},
        {watchHolder({.pid = 22}, all, "HOME=/\0CUDA_VISIBLE_DEVICES=2,0\0"s), {"A", "C"}},
        {watchHolder({.pid = 23}, all, "CUDA_VISIBLE_DEVICES=B"), {"B"}},
        {watchHolder({.pid = 24}, all, "CUDA_VISIBLE_DEVICES=0,-1,1"), {"A"}},
        {watchHolder({.pid = 25}, all, "CUDA_VISIBLE_DEVICES="), {}},
        {watchHolder({.pid = 26}, {"nvidia1"}, "CUDA_VISIBLE_DEVICES=0"), {"C"}}, // As Slurm confines a job.
        {watchHolder({.pid = 27}, {"nvidiactl"}), {}},
    };
    collect();
    for (const auto& [process, expected] : cases) {
        EXPECT_EQ(unmatchedGpus(process), expected) << process.id;
    }
    EXPECT_EQ(value("process.gpu.memory", "C", {905}), 500 * mebibyte);
}

TEST_F(NvidiaContainer, AnIndexNarrowsNothingWhereCudaOrdersUnlikeGpusBySpeed)
{
    simulate(R"({"gpus": [{"name": "T400", "memory_used_mib": 900}, {"name": "H100", "memory_used_mib": 900}]})");
    const TaskId bySpeed = watchHolder({.pid = 20}, {"nvidia0", "nvidia1"}, "CUDA_VISIBLE_DEVICES=0");
    const TaskId byAddress =
        watchHolder({.pid = 21}, {"nvidia0", "nvidia1"}, "CUDA_VISIBLE_DEVICES=0\0CUDA_DEVICE_ORDER=PCI_BUS_ID"s);
    collect();
    EXPECT_EQ(unmatchedGpus(bySpeed), (Names{"A", "B"}));
    EXPECT_EQ(unmatchedGpus(byAddress), Names{"A"});
}

TEST_F(NvidiaContainer, ASandboxThatIsListedAsPidOneChargesItsOnlyHolder)
{
    addProcess(1, "init");
    const TaskId job = watchHolder({.pid = 20});
    simulate(sandboxAsPidOne);
    collect();
    EXPECT_EQ(reading("process.gpu.utilization", job), Reading(88, Qualifier::Approximate));
    EXPECT_FALSE(hasSeriesOf(1));
    EXPECT_EQ(status("gpu-process").problem, GapReason::Partial);

    tree.remove("/proc/20");
    const TaskId next = watchHolder({.pid = 21, .started = 100'200});
    collect(5s);
    EXPECT_EQ(value("process.gpu.utilization", "A", next), 88);
}

TEST_F(NvidiaContainer, PidOneIsChargedOnlyWhileNoOtherProcessHoldsTheGpu)
{
    const TaskId first = addHolder({.pid = 1, .parent = 0}, {"nvidia0"});
    simulate(sandboxAsPidOne);
    collect();
    EXPECT_EQ(reading("process.gpu.utilization", first), Reading(88));
    const TaskId job = watchHolder({.pid = 20});
    collect(5s);
    EXPECT_FALSE(hasSeriesOf(1));
    EXPECT_EQ(unmatchedGpus(job), Names{"A"});
}

TEST_F(NvidiaContainer, SamplesUnderAHostPidGoToTheOnlyUserOfTheGpu)
{
    const TaskId job = watchHolder({.pid = 20});
    simulate(R"({"gpus": [{"processes": [{"pid": 20, "compute_mib": 5000}, {"pid": 90210, "utilization": 88}]}]})");
    collect();
    EXPECT_EQ(reading("process.gpu.memory", job), Reading(5000 * mebibyte));
    EXPECT_EQ(reading("process.gpu.utilization", job), Reading(88, Qualifier::Approximate));
    EXPECT_EQ(status("gpu-process").problem, GapReason::Partial);
}

TEST_F(NvidiaContainer, SamplesThatMayBeAnotherContainersAreNotTheJobs)
{
    const TaskId job = watchHolder({.pid = 20});
    simulate(R"({"gpus": [{"memory_used_mib": 45000, "memory_total_mib": 80000,
                           "processes": [{"pid": 20, "compute_mib": 5000}, {"pid": 90210, "utilization": 88}]}]})");
    collect();
    EXPECT_EQ(gap("process.gpu.utilization", "A", job), GapReason::Unsupported);
    EXPECT_EQ(value("process.gpu.memory", "A", job), 5000 * mebibyte);
}

TEST_F(NvidiaContainer, AListThatHidesAllTheWorkIsNotOkFromTheBaselineOn)
{
    const TaskId job = watchHolder({.pid = 20});
    simulate(R"({"gpus": [{"utilization": 70, "memory_used_mib": 9000}]})");
    tick.baseline = true;
    collect();
    EXPECT_EQ(status("gpu-process").problem, GapReason::Partial);
    tick.baseline = false;
    collect();
    EXPECT_EQ(unmatchedGpus(job), Names{"A"});
}

TEST_F(NvidiaContainer, SharedMemoryIsALowerBoundSinceOtherContainersAreHidden)
{
    watchHolder({.pid = 20});
    simulate(R"({"gpus": [{"name": "NVIDIA GB10", "unified_memory": true,
                           "processes": [{"pid": 20, "compute_mib": 5}]}]})");
    collect();
    EXPECT_EQ(reading("gpu.memory.used", {}), Reading(5 * mebibyte, Qualifier::LowerBound));
}

} // namespace
} // namespace loadline::test

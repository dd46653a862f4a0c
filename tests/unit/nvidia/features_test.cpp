#include "tests/unit/nvidia/simulated_nvidia.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace loadline::test {
namespace {

using namespace std::chrono_literals;
using enum GapReason;
using Texts = std::vector<std::string>;

constexpr auto card = "0000:01:00.0";
constexpr auto powerReport = "/proc/driver/nvidia/gpus/0000:01:00.0/power";
constexpr auto oneProcess = R"({"gpus": [{"processes": [{"pid": 10, "compute_mib": 5}]}]})";

class NvidiaFeatures : public SimulatedNvidia {
protected:
    std::optional<double> part(MetricId metricId, const std::string& name, TaskId process = {}) const
    {
        const Reading* reading = batch.find(metricId, {.device = "A", .process = process, .part = name});
        return reading != nullptr ? reading->value() : std::nullopt;
    }
    Texts events() const
    {
        Texts texts;
        for (const Event& event : batch.events) {
            if (event.kind == Event::Kind::Device) {
                texts.push_back(event.device + ": " + event.text);
            }
        }
        return texts;
    }
    void allowSleep() const
    {
        addCard(card, "nvidia");
        setPower(card, "active");
        tree.write("/sys/bus/pci/devices/0000:01:00.0/power/control", "auto\n");
        tree.write(powerReport, "Runtime D3 status:          Enabled (fine-grained)\n");
    }
    void collectFor(int seconds)
    {
        for (int second = 0; second < seconds; ++second) {
            collect();
        }
    }
};

TEST_F(NvidiaFeatures, SensorsAreInTheCataloguesUnitsAndOneThatIsMissingHasNoSeries)
{
    simulate(R"({"gpus": [{"memory_reserved_mib": 904, "sensors": {"power_w": 312.5, "power_limit_w": 700,
        "temperature_c": 66, "clock_sm_mhz": 1980, "clock_memory_mhz": 2619, "memory_activity": 38, "encoder": 17,
        "decoder": 19, "pcie_rx_kb": 9000, "pcie_tx_kb": 1200}}]})");
    collect();
    EXPECT_EQ(value("gpu.power", "A"), 312.5);
    EXPECT_EQ(value("gpu.power.limit", "A"), 700);
    EXPECT_EQ(value("gpu.temperature", "A"), 66);
    EXPECT_EQ(part("gpu.clock", "sm"), 1980);
    EXPECT_EQ(part("gpu.clock", "memory"), 2619);
    EXPECT_EQ(value("gpu.memory.activity", "A"), 38);
    EXPECT_EQ(value("gpu.memory.reserved", "A"), 904 * mebibyte);
    EXPECT_EQ(part("gpu.engine.utilization", "encoder"), 17);
    EXPECT_EQ(part("gpu.engine.utilization", "decoder"), 19);
    EXPECT_EQ(value("gpu.pcie.rx", "A"), 9000 * 1024);
    EXPECT_EQ(value("gpu.pcie.tx", "A"), 1200 * 1024);
    EXPECT_EQ(batch.find("gpu.fan", {"A"}), nullptr);
    simulate(R"({"gpus": [{}]})");
    collect();
    EXPECT_EQ(gap("gpu.power", "A"), Unsupported);
}

TEST_F(NvidiaFeatures, ThrottlingNamesItsCauseAndIdlingIsNone)
{
    const std::map<int, Texts> causes{{0x113, {}},         {0x4, {"power cap"}},    {0x24, {"power cap", "thermal"}},
                                      {0x48, {"thermal"}}, {0x88, {"power brake"}}, {0x8, {"hardware slowdown"}}};
    for (const auto& [mask, expected] : causes) {
        simulate(R"({"errors": {"nvmlDeviceGetCurrentClocksEventReasons": 13},
                     "gpus": [{"utilization": 90, "sensors": {"throttle": )" +
                 std::to_string(mask) + "}}]}");
        collect(5s);
        for (const char* cause : {"power cap", "thermal", "power brake", "hardware slowdown"}) {
            EXPECT_EQ(part("gpu.throttle", cause), 100 * std::ranges::count(expected, cause)) << mask << cause;
        }
    }
}

TEST_F(NvidiaFeatures, GpmGivesActivityAndLinksWithoutTheBlockingCall)
{
    simulate(R"({"gpus": [{"utilization": 100, "gpm": {"sm_activity": 12, "sm_occupancy": 7, "tensor": 3,
        "memory_bandwidth": 41, "pcie_rx_mib": 900, "pcie_tx_mib": 120, "nvlink_rx_mib": 61, "nvlink_tx_mib": 59}}]})");
    collect();
    collect();
    EXPECT_EQ(value("gpu.utilization", "A"), 100);
    EXPECT_EQ(value("gpu.sm.activity", "A"), 12);
    EXPECT_EQ(value("gpu.sm.occupancy", "A"), 7);
    EXPECT_EQ(value("gpu.tensor.activity", "A"), 3);
    EXPECT_EQ(value("gpu.memory.bandwidth", "A"), 41);
    EXPECT_EQ(value("gpu.pcie.rx", "A"), 900 * mebibyte);
    EXPECT_EQ(value("gpu.pcie.tx", "A"), 120 * mebibyte);
    EXPECT_EQ(value("gpu.nvlink.rx", "A"), 61 * mebibyte);
    EXPECT_EQ(value("gpu.nvlink.tx", "A"), 59 * mebibyte);
    EXPECT_EQ(calls("PcieThroughput"), 0);
}

TEST_F(NvidiaFeatures, MigInstancesHaveTheirMemoryAndProcessesAndUtilizationIsMeasuredOrAGap)
{
    simulate(
        R"({"gpus": [{"mig": [{"uuid": "M1", "gpm": {"activity": 64}, "processes": [{"pid": 10, "compute_mib": 5}]}]},
                          {"mig": [{"uuid": "M2", "memory_total_mib": 9728}]}]})");
    collect();
    collect();
    ASSERT_EQ(batch.devices.size(), 4);
    EXPECT_EQ(batch.devices[2].parent, "A");
    EXPECT_EQ(batch.devices[3].parent, "B");
    EXPECT_EQ(value("gpu.memory.used", "M1"), 5 * mebibyte);
    EXPECT_EQ(value("gpu.memory.total", "M2"), 9728 * mebibyte);
    EXPECT_EQ(value("gpu.utilization", "M1"), 64);
    EXPECT_EQ(gap("gpu.utilization", "M2"), Unsupported);
    ASSERT_EQ(gap("gpu.utilization", "A"), Unsupported);
    EXPECT_TRUE(batch.find("gpu.utilization", {"A"})->gap()->detail.starts_with("with MIG on"));
    EXPECT_EQ(value("process.gpu.memory", "M1", {10}), 5 * mebibyte);
    EXPECT_EQ(gap("process.gpu.utilization", "M1", {10}), Unsupported);
    EXPECT_EQ(batch.find("process.gpu.memory", {"A", {10}}), nullptr);
}

TEST_F(NvidiaFeatures, RepartitioningIsEventsAndNoFault)
{
    simulate(R"({"gpus": [{"mig": [{"uuid": "M1"}]}]})");
    collect();
    EXPECT_EQ(events(), Texts{});
    simulate(R"({"gpus": [{"mig": [{"uuid": "M2", "memory_used_mib": 3}]}]})");
    collect(5s);
    EXPECT_EQ(events(), (Texts{"M2: the MIG instance appeared", "M1: the MIG instance vanished"}));
    EXPECT_EQ(gap("gpu.memory.used", "M1"), Failed);
    EXPECT_EQ(value("gpu.memory.used", "M2"), 3 * mebibyte);
    EXPECT_EQ(status("nvidia").problem, std::nullopt);
}

TEST_F(NvidiaFeatures, GpusThatComeAndGoAreEvents)
{
    simulate(R"({"gpus": [{"uuid": "X", "utilization": 5}]})");
    collect();
    simulate(R"({"gpus": [{"uuid": "X", "utilization": 5}, {"uuid": "Y", "utilization": 9}]})");
    collect();
    EXPECT_EQ(events(), Texts{"Y: the GPU appeared"});
    simulate(R"({"gpus": [{"uuid": "Y", "utilization": 9}]})");
    collect();
    EXPECT_EQ(events(), Texts{"X: the GPU vanished"});
    EXPECT_EQ(gap("gpu.utilization", "X"), Failed);
    EXPECT_EQ(value("gpu.utilization", "Y"), 9);
}

TEST_F(NvidiaFeatures, ALossIsOneEventAtTheStartOrLater)
{
    simulate(R"({"gpus": [{"errors": {"*": 15}}, {"sensors": {"power_w": 70}}]})");
    collect();
    EXPECT_EQ(events(), Texts{": a GPU is lost: it does not answer on the bus"});
    EXPECT_EQ(value("gpu.power", "B"), 70);
    simulate(R"({"gpus": [{"errors": {"*": 15}}, {"errors": {"*": 15}}]})");
    collect();
    EXPECT_EQ(events(), Texts{"B: the GPU is lost: it no longer answers on the bus"});
    EXPECT_EQ(gap("gpu.power", "B"), Failed);
    EXPECT_EQ(gap("gpu.memory.free", "B"), Failed);
    collect(60s);
    EXPECT_EQ(events(), Texts{});
}

TEST_F(NvidiaFeatures, XidErrorsAreEventsOfTheirGpu)
{
    simulate(R"({"gpus": [{}, {"xids": [{"xid": 31}, {"xid": 200}]}]})");
    collect();
    EXPECT_EQ(events(), (Texts{"B: Xid 31: GPU memory page fault", "B: Xid 200"}));
    collect();
    EXPECT_EQ(events(), Texts{});
}

TEST_F(NvidiaFeatures, MpsClientsAndVideoEnginesAreListed)
{
    simulate(R"({"gpus": [{"processes": [{"pid": 10, "compute_mib": 30, "encoder": 22, "decoder": 8},
                                         {"pid": 11, "mps_mib": 700}]}]})");
    collect();
    EXPECT_EQ(part("process.gpu.engine.utilization", "encoder", {10}), 22);
    EXPECT_EQ(part("process.gpu.engine.utilization", "decoder", {10}), 8);
    EXPECT_EQ(value("process.gpu.memory", "A", {11}), 700 * mebibyte);
    EXPECT_EQ(*batch.find("process.gpu.utilization", {"A", {11}}), Reading(0, Qualifier::Unreliable));
}

TEST_F(NvidiaFeatures, TheUnstableV3ListsAreNeverNeeded)
{
    simulate(R"({"gpus": [{"v3_entry_bytes": 32,
                           "processes": [{"pid": 10, "compute_mib": 5}, {"pid": 11, "compute_mib": 3}]}]})");
    collect();
    EXPECT_EQ(value("process.gpu.memory", "A", {11}), 3 * mebibyte);
    EXPECT_EQ(calls("Processes_v3"), 0);
}

TEST_F(NvidiaFeatures, SharedMemoryDoesNotRiseWithTheHostsUse)
{
    // One driver reports no memory, and the other the host's.
    simulate(R"({"gpus": [
        {"name": "NVIDIA GB10", "unified_memory": true, "processes": [{"pid": 10, "compute_mib": 5}]},
        {"memory_total_mib": 131072, "memory_used_mib": 32768, "processes": [{"pid": 10, "compute_mib": 6}]},
        {"unified_memory": true}]})");
    tree.write("/proc/meminfo", "MemTotal: 134217728 kB\nMemAvailable: 132120576 kB\n");
    collect();
    tree.write("/proc/meminfo", "MemTotal: 134217728 kB\nMemAvailable: 100663296 kB\n");
    collect();
    EXPECT_TRUE(batch.devices.at(0).sharedMemory && batch.devices.at(1).sharedMemory);
    EXPECT_FALSE(batch.devices.at(2).sharedMemory);
    EXPECT_EQ(value("gpu.memory.used", "A"), 5 * mebibyte);
    EXPECT_EQ(value("gpu.memory.used", "B"), 6 * mebibyte);
    EXPECT_EQ(value("gpu.memory.total", "A"), 128 * 1024 * mebibyte);
    EXPECT_EQ(value("gpu.memory.free", "A"), 96 * 1024 * mebibyte);
}

TEST_F(NvidiaFeatures, ZfsCacheIsFreeForAGpuThatSharesTheHostsMemory)
{
    simulate(R"({"gpus": [{"name": "NVIDIA GB10", "unified_memory": true}]})");
    tree.write("/proc/meminfo", "MemTotal: 134217728 kB\nMemAvailable: 4194304 kB\n");
    tree.write("/proc/spl/kstat/zfs/arcstats", "c_min    4    1073741824\nsize     4    16106127360\n");
    collect();
    EXPECT_EQ(value("gpu.memory.free", "A"), 18 * 1024 * mebibyte);
}

TEST_F(NvidiaFeatures, AnIdleGpuThatMaySleepIsLetGoUntilAProgramWakesIt)
{
    allowSleep();
    simulate(oneProcess);
    collectFor(12);
    EXPECT_EQ(calls("nvmlShutdown"), 1);
    collect();
    EXPECT_EQ(calls("nvml"), 0);
    EXPECT_EQ(gap("gpu.utilization", "A"), Asleep);
    setPower(card, "suspended");
    collect(100s);
    EXPECT_EQ(calls("nvml"), 0);
    setPower(card, "active");
    collect();
    EXPECT_EQ(value("gpu.utilization", "A"), 0);
    EXPECT_EQ(events(), Texts{});
}

TEST_F(NvidiaFeatures, AGpuThatStaysAwakeWhenLetGoIsReadAgain)
{
    allowSleep();
    simulate(oneProcess);
    collectFor(12);
    collect(30s);
    collectFor(15);
    EXPECT_EQ(value("gpu.utilization", "A"), 0);
}

TEST_F(NvidiaFeatures, AGpuThatIsLeftOutIsLetGoOnceWhileTheOtherIsRead)
{
    allowSleep();
    addCard("0000:02:00.0", "nvidia");
    simulate(R"({"gpus": [{}, {"utilization": 70}]})");
    tick.skippedDevices = {"A"};
    int shutdowns = 0;
    for (int second = 0; second < 35; ++second) {
        collect();
        shutdowns += calls("nvmlShutdown");
        EXPECT_EQ(value("gpu.utilization", "B"), 70);
    }
    EXPECT_EQ(shutdowns, 1);
}

TEST_F(NvidiaFeatures, AGpuThatCannotSleepOrHoldsAJobIsKept)
{
    allowSleep();
    simulate(R"({"gpus": [{"memory_used_mib": 9000}]})");
    collectFor(13);
    EXPECT_EQ(value("gpu.utilization", "A"), 0);
    tree.write(powerReport, "Runtime D3 status:          Not supported\n");
    simulate(oneProcess);
    collectFor(13);
    EXPECT_EQ(value("gpu.utilization", "A"), 0);
}

TEST_F(NvidiaFeatures, AGpuWhoseDriverSaysNothingOfSleepIsKept)
{
    allowSleep();
    tree.remove(powerReport);
    simulate(oneProcess);
    collectFor(13);
    EXPECT_EQ(value("gpu.utilization", "A"), 0);
}

TEST_F(NvidiaFeatures, ThrottleReasonsAreReadSeldomAndOnlyWhenTheyCanMatterButTheSeriesIsUnbroken)
{
    struct Scene {
        int load;
        int clock;
        int reasons;
        int calls; // In 10 s.
        double throttled;
    };
    for (const Scene& scene : {Scene{0, 210, 0x1, 1, 0}, Scene{0, 210, 0x1, 0, 0}, Scene{99, 1980, 0, 0, 0},
                               Scene{99, 1410, 0x4, 2, 100}, Scene{99, 1980, 0, 0, 0}}) {
        simulate(fmt::format(R"({{"gpus": [{{"utilization": {},
            "sensors": {{"clock_sm_mhz": {}, "clock_max_mhz": 1980, "throttle": {}}}}}]}})",
                             scene.load, scene.clock, scene.reasons));
        int made = 0;
        for (int second = 0; second < 10; ++second) {
            collect();
            made += calls("Reasons");
            const bool glimpse = scene.throttled > 0 || calls("Reasons") > 0;
            const Reading* reading = batch.find("gpu.throttle", {.device = "A", .part = "power cap"});
            ASSERT_NE(reading, nullptr);
            EXPECT_EQ(*reading, Reading(scene.throttled, glimpse ? Qualifier::Approximate : Qualifier::None));
        }
        EXPECT_EQ(made, scene.calls) << scene.load << " % at " << scene.clock;
    }
}

TEST_F(NvidiaFeatures, PowerFarAboveTheLimitIsAGapAndItsThrottlingAFact)
{
    simulate(R"({"gpus": [{"utilization": 100, "sensors": {"power_w": 590, "power_limit_w": 35, "throttle": 4}},
                          {"sensors": {"power_w": 480, "power_limit_w": 400}}]})");
    collect();
    EXPECT_EQ(gap("gpu.power", "A"), Failed);
    EXPECT_EQ(part("gpu.throttle", "power cap"), 100);
    EXPECT_EQ(value("gpu.power", "B"), 480);
}

TEST_F(NvidiaFeatures, AGb10sMemoryActivityIsAGap)
{
    simulate(R"({"gpus": [{"name": "NVIDIA GB10", "utilization": 96, "sensors": {"memory_activity": 0}},
                          {"utilization": 96, "sensors": {"memory_activity": 0}}]})");
    collect();
    EXPECT_EQ(gap("gpu.memory.activity", "A"), Unsupported);
    EXPECT_EQ(value("gpu.memory.activity", "B"), 0);
}

TEST_F(NvidiaFeatures, AJetsonsLoadComesFromSysfsInTenthsOfAPercent)
{
    tree.write("/sys/devices/platform/gpu.0/load", "457\n");
    const TaskId job = addProcess(10);
    tree.link("/proc/10/fd/5", "/dev/nvgpu/igpu0/ctrl");
    tick.watched = {{.id = job}};
    simulate(R"json({"gpus": [{"name": "Orin (nvgpu)", "unified_memory": true,
                               "errors": {"nvmlDeviceGetUtilizationRates": 3, "nvmlDeviceGetMinorNumber": 3,
                                          "nvmlDeviceGetComputeRunningProcesses_v2": 3,
                                          "nvmlDeviceGetGraphicsRunningProcesses_v2": 3}}]})json");
    collect();
    EXPECT_EQ(batch.devices.size(), 1);
    EXPECT_EQ(value("gpu.utilization", "A"), 45.7);
    EXPECT_EQ(gap("process.gpu.utilization", "A", job), Unsupported);
    EXPECT_EQ(status("nvidia").problem, std::nullopt);
}

TEST_F(NvidiaFeatures, AJetsonWithNoNvmlIsOneGpuAndAnotherMakersIsNone)
{
    useLibrary("libloadline-absent.so.1");
    tree.write("/sys/class/devfreq/13000000.gpu/device/of_node/compatible", "arm,mali-bifrost");
    tree.write("/sys/class/devfreq/13000000.gpu/device/load", "1\n");
    tree.write("/sys/class/devfreq/17000000.ga10b/device/of_node/compatible", "nvidia,ga10b");
    tree.write("/sys/class/devfreq/17000000.ga10b/device/load", "1000\n");
    collect();
    ASSERT_EQ(batch.devices.size(), 1);
    EXPECT_EQ(value("gpu.utilization", "17000000.ga10b"), 100);
    EXPECT_EQ(gap("gpu.memory.used", "17000000.ga10b"), Unsupported);
    EXPECT_EQ(status("nvidia").problem, std::nullopt);
}

TEST_F(NvidiaFeatures, AGpuThatNeedsAResetIsReleasedAndTakenAgainWhileTheOtherGoesOn)
{
    constexpr auto healthy = R"({"gpus": [{"utilization": 40}, {"utilization": 70}]})";
    simulate(healthy);
    collect();
    simulate(R"({"gpus": [{"errors": {"*": 16}}, {"utilization": 70}]})");
    collect();
    EXPECT_EQ(events(), Texts{"A: the GPU needs a reset"});
    for (int round = 0; round < 2; ++round) {
        collect();
        EXPECT_EQ(calls("nvmlShutdown"), 1);
        EXPECT_EQ(calls("nvmlInit_v2") + calls(" 0"), 0);
        EXPECT_EQ(gap("gpu.utilization", "A"), Failed);
        EXPECT_EQ(value("gpu.utilization", "B"), 70);
        collect(50s);
        EXPECT_EQ(calls("nvmlShutdown") + calls(" 0"), 0);
        if (round == 1) {
            simulate(healthy);
        }
        collect(10s);
        EXPECT_EQ(events(), Texts{});
    }
    EXPECT_EQ(value("gpu.utilization", "A"), 40);
    EXPECT_EQ(status("nvidia").problem, std::nullopt);
}

TEST_F(NvidiaFeatures, AGpuThatNeedsAResetAtTheStartIsNotHeld)
{
    simulate(R"({"gpus": [{"errors": {"*": 16}}]})");
    collect();
    collect();
    EXPECT_EQ(calls("nvml"), calls("nvmlShutdown"));
    EXPECT_EQ(calls("nvmlShutdown"), 1);
    EXPECT_EQ(status("nvidia").detail, "the GPU needs a reset");
    simulate(R"({"gpus": [{"utilization": 40}]})");
    collect(60s);
    EXPECT_EQ(value("gpu.utilization", "A"), 40);
}

TEST_F(NvidiaFeatures, AfterAnXidThatAsksForAResetTheGpuIsReleasedOnceItsJobHasGone)
{
    simulate(R"({"gpus": [{"memory_used_mib": 9000, "xids": [{"xid": 95}]}]})");
    collectFor(3);
    EXPECT_EQ(value("gpu.memory.used", "A"), 9000 * mebibyte);
    simulate(R"({"gpus": [{}]})");
    for (const auto wait : {1s, 60s}) {
        collect(wait);
        collect();
        EXPECT_EQ(calls("nvmlShutdown"), 1);
        EXPECT_EQ(calls("nvmlInit"), 0);
        EXPECT_EQ(gap("gpu.utilization", "A"), Failed);
    }
    simulate(R"({"gpus": [{"utilization": 50}]})");
    collect(60s);
    simulate(R"({"gpus": [{}]})");
    collectFor(3);
    EXPECT_EQ(value("gpu.utilization", "A"), 0);
}

} // namespace
} // namespace loadline::test

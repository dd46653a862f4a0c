#include "core/sampling/sampling_loop.h"
#include "tests/unit/sampling/sampler_fixture.h"

#include <algorithm>
#include <future>

#include <fmt/format.h>

namespace loadline::test {
namespace {

using namespace std::chrono_literals;
using Script = std::function<void(const Tick&, Batch&)>;

CollectorEntry scripted(std::string_view source, const Script& script, bool canBlock = false, Nanoseconds period = {})
{
    struct Scripted final : Collector {
        explicit Scripted(Script each) : script(std::move(each)) {}
        void collect(const Tick& tick, Batch& batch) override { script(tick, batch); }
        Script script;
    };
    return {source, [script](const Machine&) { return std::make_unique<Scripted>(script); }, canBlock, period};
}

void steadyHost(const Tick& /*tick*/, Batch& batch)
{
    batch.statuses.push_back(SourceStatus::working("host", "steady"));
    batch.add("cpu.utilization", {}, 12.3456, {"script"});
}

void twoGpus(const Tick& /*tick*/, Batch& batch)
{
    batch.statuses.push_back(SourceStatus::working("nvidia", "two"));
    batch.devices = {{.id = "GPU-b", .pciAddress = "0000:0c:00.0"}, {.id = "GPU-a", .pciAddress = "0000:81:00.0"}};
    for (const DeviceInfo& device : batch.devices) {
        batch.add("gpu.utilization", {.device = device.id}, 93, {"script"});
    }
}

const Subject gpuA{.device = "GPU-a"};
const Subject gpuB{.device = "GPU-b"};

TEST_F(SamplerTest, AMarkerKeepsTheTimeAtWhichItWasMade)
{
    start({scripted("host", steadyHost)});
    tick();
    clock->advance(300ms);
    sampler->mark("epoch 2");
    EXPECT_EQ(tick(700ms).events, (std::vector<Event>{{.time = 1300ms, .text = "epoch 2"}}));
    EXPECT_TRUE(tick().events.empty());
}

TEST_F(SamplerTest, TicksStayOnTheGridAndMissedOnesAreCounted)
{
    start({scripted("host", steadyHost)});
    tick(1030ms);
    EXPECT_EQ(sampler->untilNextTick(), 970ms);
    EXPECT_EQ(value("cpu.utilization"), 12.35);
    tick(3200ms);
    EXPECT_EQ(sampler->untilNextTick(), 770ms);
    EXPECT_EQ(value("monitor.ticks.missed"), 2);
    EXPECT_EQ(sample("cpu.utilization")->span, 3200ms);
}

TEST_F(SamplerTest, SettingTheWallClockBackMovesNoFrame)
{
    struct SettableClock final : Clock {
        Nanoseconds monotonic() const override { return steady->monotonic(); }
        Nanoseconds sinceBoot() const override { return steady->sinceBoot(); }
        WallTime wall() const override { return steady->wall() + shift; }

        std::shared_ptr<const Clock> steady;
        Nanoseconds shift{};
    };
    const auto settable = std::make_shared<SettableClock>();
    settable->steady = clock;
    sampler =
        std::make_unique<Sampler>(Machine{tree.root(), settable}, settings, std::vector{scripted("host", steadyHost)});
    sampler->start(1min);
    const WallTime began = clock->wall();
    tick();
    settable->shift = -1h;
    EXPECT_EQ(sampler->recording().start + tick().time, began + 2s);
    EXPECT_EQ(sample("cpu.utilization")->span, 1s);
    EXPECT_EQ(sampler->untilNextTick(), 1s);
}

TEST_F(SamplerTest, ASourceWithALongerPeriodIsAbsentBetweenItsTimes)
{
    settings.interval = 100ms;
    start({scripted("host", steadyHost, false, 300ms)});
    for (int step = 1; step <= 9; ++step) {
        tick(100ms);
        const Sample* found = sample("cpu.utilization");
        ASSERT_EQ(found != nullptr, step % 3 == 0) << step;
        EXPECT_TRUE(found == nullptr || (found->span == 300ms && found->reading.value()));
    }
}

TEST_F(SamplerTest, ASuspendIsAGapFollowedByNewBaselines)
{
    int baselines = 0;
    start({scripted("host", [&](const Tick& tick, Batch& batch) {
        baselines += tick.baseline ? 1 : 0;
        steadyHost(tick, batch);
    })});
    tick();
    baselines = 0;
    clock->suspendFor(1h);
    EXPECT_EQ(tick().time, 1h + 2s);
    EXPECT_EQ(gap("cpu.utilization"), GapReason::Asleep);
    EXPECT_EQ(sample("cpu.utilization")->span, 1h + 1s);
    EXPECT_EQ(baselines, 1);
    tick();
    EXPECT_EQ(sample("cpu.utilization")->span, 1s);
    EXPECT_TRUE(value("cpu.utilization"));
}

TEST_F(SamplerTest, AHungSourceCostsOnlyItsOwnSeriesAndItsOldValuesAreDropped)
{
    struct Driver {
        std::atomic<bool> hang = false;
        std::promise<void> release;
    };
    const auto driver = std::make_shared<Driver>();
    const auto hanging = [driver](const Tick& tick, Batch& batch) {
        twoGpus(tick, batch);
        if (driver->hang.exchange(false)) {
            batch.measurements.back().reading = 1;
            driver->release.get_future().wait();
        }
    };
    settings.interval = 100ms;
    start({scripted("nvidia", hanging, true), scripted("host", steadyHost)});
    while (tick(100ms), !value("gpu.utilization", gpuA)) {
    }
    driver->hang = true;
    while (tick(100ms), driver->hang) {
    }
    for (int step = 0; step < 3; ++step) {
        tick(1s);
        EXPECT_EQ(gap("gpu.utilization", gpuA), GapReason::Late);
        EXPECT_TRUE(value("cpu.utilization"));
    }
    EXPECT_EQ(status("nvidia").problem, GapReason::Late);

    driver->release.set_value();
    while (tick(1ms), !value("gpu.utilization", gpuA)) {
    }
    EXPECT_EQ(value("gpu.utilization", gpuA), 93);
    EXPECT_EQ(status("nvidia").problem, std::nullopt);
}

TEST_F(SamplerTest, QuittingDoesNotWaitForAHungSource)
{
    std::promise<void> release;
    const auto hanging = [released = release.get_future().share()](const Tick&, Batch&) { released.wait(); };
    sampler = std::make_unique<Sampler>(Machine{tree.root(), clock}, settings,
                                        std::vector{scripted("nvidia", hanging, true)});
    sampler->start(1ms);
    const SourceStatus starting = SourceStatus::from("nvidia", {GapReason::Late, "still starting", {}});
    EXPECT_EQ(std::ranges::count(sampler->sources(), starting), 1);
    sampler.reset();
    release.set_value();
}

TEST_F(SamplerTest, ADriverThatIsSlowToStartGivesLateGapsAndLeavesTheChoiceOfDevicesOpen)
{
    std::promise<void> release;
    const auto slow = [released = release.get_future().share()](const Tick& now, Batch& batch) {
        released.wait();
        twoGpus(now, batch);
    };
    settings.devices = {"0", "7"};
    settings.interval = 100ms;
    sampler =
        std::make_unique<Sampler>(Machine{tree.root(), clock}, settings, std::vector{scripted("nvidia", slow, true)});
    sampler->start(1ms);
    EXPECT_EQ(sampler->unknownDevices(), std::vector<std::string>{});
    for (int second = 0; second < 30; ++second) {
        tick();
        EXPECT_EQ(gap("gpu.utilization"), GapReason::Late);
    }
    EXPECT_EQ(status("gpu-process").problem, GapReason::Late);

    release.set_value();
    std::vector<std::string> events;
    while (!value("gpu.utilization", gpuB)) {
        std::ranges::transform(tick(1ms).events, std::back_inserter(events), &Event::text);
    }
    EXPECT_EQ(sample("gpu.utilization", gpuA), nullptr);
    EXPECT_EQ(sample("gpu.utilization"), nullptr);
    EXPECT_EQ(events, std::vector<std::string>{"--device: no GPU matches '7'"});
}

TEST_F(SamplerTest, ASourceThatThrowsGivesGaps)
{
    bool broken = false;
    start({scripted("host", [&](const Tick& tick, Batch& batch) {
        broken ? throw std::runtime_error("broken") : steadyHost(tick, batch);
    })});
    tick();
    broken = true;
    tick();
    EXPECT_EQ(gap("cpu.utilization"), GapReason::Failed);
    EXPECT_EQ(status("host").detail, "broken");
}

TEST_F(SamplerTest, ASourceSwitchedOffAndOnLeavesOneGapAndThenAHole)
{
    start({scripted("host", steadyHost)});
    tick();
    settings.without = {"host"};
    sampler->apply(settings);
    tick();
    ASSERT_NE(sample("cpu.utilization"), nullptr);
    EXPECT_EQ(sample("cpu.utilization")->reading, Reading(Gap{GapReason::Unsupported, "switched off", {}, true}));
    EXPECT_EQ(sample("cpu.utilization")->span, 1s);
    sampler->apply(settings);
    tick();
    EXPECT_EQ(sample("cpu.utilization"), nullptr);
    EXPECT_FALSE(status("host").enabled);
    settings.without.clear();
    sampler->apply(settings);
    tick();
    tick();
    EXPECT_EQ(sample("cpu.utilization")->span, 1s);
}

TEST_F(SamplerTest, SwitchingOffADeviceOrGpuProcessesEndsOnlyTheirSeries)
{
    const FakeTask job{.pid = 10};
    putProcess(job);
    const Subject jobOnB{.device = "GPU-b", .process = job.id()};
    start({scripted("nvidia", [&](const Tick& each, Batch& batch) {
        twoGpus(each, batch);
        batch.processes.push_back({.id = job.id()});
        batch.add("process.gpu.memory", jobOnB, 4096, {"script"});
    })});
    tick();
    settings.devices = {"GPU-b"};
    settings.without = {"gpu-process"};
    sampler->apply(settings);
    tick();
    EXPECT_EQ(gap("gpu.utilization", gpuA), GapReason::Unsupported);
    EXPECT_EQ(gap("process.gpu.memory", jobOnB), GapReason::Unsupported);
    EXPECT_EQ(value("gpu.utilization", gpuB), 93);
    tick();
    EXPECT_EQ(sample("gpu.utilization", gpuA), nullptr);
    EXPECT_EQ(sample("process.gpu.memory", jobOnB), nullptr);
}

TEST_F(SamplerTest, CommandLinesAreGivenOnlyWhileWantedAndForWatchedProcesses)
{
    const FakeTask job{.pid = 10};
    const FakeTask other{.pid = 11};
    putProcess(job, "job --token=1");
    putProcess(other, "other --token=2");
    settings.watch.processes = {job.id()};
    settings.processList = true;
    start({scripted("nvidia", [&](const Tick&, Batch& batch) {
        batch.processes.push_back({.id = other.id()});
        batch.add("process.gpu.memory", {.device = "GPU-a", .process = other.id()}, 4096, {"script"});
    })});
    for (const bool wanted : {false, true, false}) {
        settings.commandLines = wanted;
        sampler->apply(settings);
        tick();
        EXPECT_EQ(directory.process(job.id())->commandLine, wanted ? "job --token=***" : "");
        EXPECT_EQ(directory.process(other.id())->commandLine, "");
    }
}

TEST_F(SamplerTest, TheRecordingTellsHowTheCpusAreGrouped)
{
    start();
    EXPECT_EQ(sampler->recording().topology, Topology{});

    // Two packages of two cores with two threads each, and a ninth CPU that is offline.
    for (int cpu = 0; cpu < 8; ++cpu) {
        const std::string folder = fmt::format("/sys/devices/system/cpu/cpu{}/topology/", cpu);
        tree.write(folder + "thread_siblings_list", fmt::format("{},{}\n", cpu % 4, cpu % 4 + 4));
        tree.write(folder + "core_siblings_list", cpu % 4 < 2 ? "0-1,4-5\n" : "2-3,6-7\n");
    }
    for (const char* file : {"cpu/cpu8/online", "cpu/cpufreq/boost", "node/node0/cpulist", "node/online"}) {
        tree.write(fmt::format("/sys/devices/system/{}", file), "0\n");
    }
    start();
    EXPECT_EQ(sampler->recording().topology, (Topology{.cores = 4, .packages = 2, .numaNodes = 1}));
}

TEST_F(SamplerTest, DevicesAreChosenByIndexIdOrAddress)
{
    start({scripted("nvidia", twoGpus)});
    for (const char* selector : {"0", "GPU-b", "00000000:0C:00.0", "0c:00.0"}) {
        settings.devices = {selector, "7"};
        sampler->apply(settings);
        tick();
        EXPECT_EQ(value("gpu.utilization", gpuB), 93) << selector;
        EXPECT_EQ(sample("gpu.utilization", gpuA), nullptr) << selector;
        EXPECT_EQ(sampler->unknownDevices(), std::vector<std::string>{"7"});
    }
}

TEST_F(SamplerTest, GpuProcessesAreWatchedAndListedWithTheirFigures)
{
    const FakeTask trainer{.pid = 50};
    putProcess(trainer);
    settings.watch.gpuProcesses = settings.processList = true;
    start({scripted("nvidia", [&](const Tick&, Batch& batch) {
        batch.processes.push_back({.id = trainer.id(), .name = "stale name"});
        batch.add("process.gpu.memory", {"GPU-a", trainer.id()}, 1000, {"script"});
        batch.add("process.gpu.memory", {"GPU-b", trainer.id()}, 24, {"script"});
    })});
    tick();
    EXPECT_EQ(value("process.cpu", {.process = trainer.id()}), 0);
    EXPECT_EQ(directory.process(trainer.id())->name, "job");
    EXPECT_EQ(sampler->processList().changed.at(1).gpuMemory, Reading(1024));

    endProcess(trainer.pid);
    tick();
    tick(); // The driver still lists it.
    EXPECT_EQ(sample("process.gpu.memory", {"GPU-a", trainer.id()}), nullptr);
}

TEST_F(SamplerTest, UnwatchedAndNamelessGpuProcessesAreListedWithTheirFigures)
{
    const FakeTask unrelated{.pid = 50};
    const FakeTask server{.pid = 60};
    putProcess(unrelated);
    putProcess(server);
    settings.processList = true;
    start({scripted("nvidia", [&](const Tick&, Batch& batch) {
        for (const TaskId id : {TaskId{50}, server.id(), TaskId{900}}) {
            batch.processes.push_back({.id = id});
            batch.add("process.gpu.memory", {"GPU-a", id}, id.id, {"script"});
        }
    })});
    tick();
    std::map<TaskId, Reading> figures;
    for (const ProcessRow& row : sampler->processList().changed) {
        if (row.gpuMemory) {
            figures.emplace(row.id, *row.gpuMemory);
        }
    }
    EXPECT_EQ(figures, (std::map<TaskId, Reading>{{TaskId{50}, 50}, {server.id(), 60}, {TaskId{900}, 900}}));
    EXPECT_TRUE(sampler->processList().removed.empty());
}

TEST_F(SamplerTest, EventsOfASkippedDeviceAreDropped)
{
    settings.devices = {"GPU-a"};
    start({scripted("nvidia", [](const Tick& now, Batch& batch) {
        twoGpus(now, batch);
        for (const DeviceInfo& device : batch.devices) {
            batch.events.push_back({.kind = Event::Kind::Device, .text = "Xid 79", .device = device.id});
        }
    })});
    tick();
    ASSERT_EQ(tick().events.size(), 1U);
    EXPECT_EQ(frame->events.front().device, "GPU-a");
}

TEST(SamplingLoop, EndsWithAFrameAtItsDurationOrWhenStopped)
{
    Sampler sampler(Machine{FileRoot()}, {.interval = 1h}, {});
    sampler.start(0s);
    std::vector<Nanoseconds> times;
    const SamplingLoop::Listener listener{.frame = [&](const FramePtr& frame) { times.push_back(frame->time); }};
    SamplingLoop().run(sampler, listener, 30ms);
    ASSERT_EQ(times.size(), 1U);
    EXPECT_GE(times[0], 30ms);

    SamplingLoop loop;
    std::jthread runner([&] { loop.run(sampler, listener); });
    loop.stop();
    runner.join();
    EXPECT_EQ(times.size(), 2U);
}

} // namespace
} // namespace loadline::test

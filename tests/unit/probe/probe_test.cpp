#include "core/analysis/phases.h"
#include "core/collect/probe/probe_collector.h"
#include "core/history/history.h"
#include "core/platform/files/memory_file.h"
#include "core/sampling/frame_builder.h"
#include "core/sdk/loadline_probe.h"
#include "tests/support/manual_clock.h"
#include "tests/support/scratch_tree.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <random>

namespace loadline {
namespace {

using namespace std::chrono_literals;
using probe_layout::Block;

/// The real collector watches this process, which holds a block that the test writes. The clock is manual.
class ProbeTest : public ::testing::Test {
protected:
    ProbeTest()
    {
        block->magic = probe_layout::magic;
        block->version = probe_layout::version;
        block->pid = static_cast<std::uint64_t>(getpid());
        block->created = stamp();
    }

    std::uint64_t stamp() const { return static_cast<std::uint64_t>(clock->monotonic().count()); }

    void mark(std::string_view label)
    {
        auto& slot = block->checkpoints[block->checkpointCount % probe_layout::checkpointSlots];
        slot = {++block->checkpointCount, stamp(), block->operations, block->syncs, {}};
        label.copy(slot.label, sizeof slot.label);
    }

    void work(Nanoseconds time, std::uint64_t operations)
    {
        clock->advance(time);
        block->operations += operations;
    }

    void publish()
    {
        if (!file) {
            file = File(memfd_create(probe_layout::memfdName, MFD_CLOEXEC));
        }
        ASSERT_EQ(pwrite(file.descriptor(), block.get(), sizeof(Block), 0), sizeof(Block));
    }

    void start()
    {
        startedAt = clock->sinceBoot();
        frames.setStart(startedAt);
        Batch ignored;
        collector->collect({.baseline = true, .interval = 1s, .watched = {{process}}}, ignored);
    }

    /// `others` is what the other sources measured.
    void tick(bool alive = true, Batch others = {})
    {
        Tick wanted{.interval = 1s, .watched = {{process}}};
        others.processes.push_back({.id = process, .name = "job", .watched = true});
        if (!alive) {
            wanted.watched.clear();
            others.events.push_back({.kind = Event::Kind::Exit, .process = process});
        }
        batch = {};
        collector->collect(wanted, batch);
        frames.begin(clock->sinceBoot() - startedAt);
        frames.add("process", std::move(others));
        frames.add("probe", batch);
        history.append(frames.finish({}, devices));
    }

    void publishAndTick(Nanoseconds after = 1s)
    {
        clock->advance(after);
        publish();
        tick();
    }

    std::optional<double> measured(MetricId id, std::string part = {}) const
    {
        const Reading* reading = batch.find(id, {.process = process, .part = std::move(part)});
        return reading != nullptr ? reading->value() : std::nullopt;
    }

    std::vector<Phase> phases(TimeRange range = TimeRange::everything()) const
    {
        return phasesOf(*history.snapshot(), range);
    }

    static Reading figure(const Phase& phase, std::string_view id)
    {
        const auto all = phaseFigures();
        return phase.figures.at(static_cast<std::size_t>(std::ranges::find(all, id, &PhaseFigure::id) - all.begin()));
    }

    std::shared_ptr<test::ManualClock> clock = std::make_shared<test::ManualClock>();
    std::unique_ptr<Collector> collector = makeProbeCollector({FileRoot(), clock});
    TaskId process{FileRoot().ownPid(), 900s};
    std::unique_ptr<Block> block = std::make_unique<Block>();
    File file;
    Nanoseconds startedAt{};
    Batch batch;
    std::vector<DeviceInfo> devices;
    FrameBuilder frames;
    History history{Recording{}};
};

TEST_F(ProbeTest, HavingNoneIsNoFault)
{
    start();
    clock->advance(1s);
    tick();
    EXPECT_EQ(batch.status("probe")->problem, std::nullopt);
    EXPECT_TRUE(batch.measurements.empty());
    EXPECT_TRUE(phases().empty());
}

TEST_F(ProbeTest, CountersAndValuesBecomeSeries)
{
    start();
    block->operations = 500;
    block->syncs = 6;
    block->pendingSet = 1;
    block->pending = 3;
    block->values[0] = {std::bit_cast<std::uint64_t>(-0.25), "loss"};
    block->values[1] = {std::bit_cast<std::uint64_t>(7e10), "bytes"};
    block->values[2] = {std::bit_cast<std::uint64_t>(std::nan("")), "diverged"};
    block->valueCount = 3;
    publishAndTick(2s);
    EXPECT_EQ(measured("probe.operations"), 250);
    EXPECT_EQ(measured("probe.syncs.total"), 6);
    EXPECT_EQ(measured("probe.pending"), 3);
    EXPECT_EQ(measured("probe.heap.used"), std::nullopt);
    EXPECT_EQ(measured("probe.value", "loss"), -0.25);
    EXPECT_EQ(measured("probe.value.large", "bytes"), 7e10);
    EXPECT_NE(batch.find("probe.value", {.process = process, .part = "diverged"})->gap(), nullptr);
}

TEST_F(ProbeTest, ABlockCountsOnceAndOnlyForItsOwner)
{
    block->operations = 7;
    ++block->pid;
    start();
    publishAndTick();
    EXPECT_TRUE(batch.measurements.empty());

    --block->pid;
    const File copy(dup(file.descriptor()));
    publishAndTick();
    EXPECT_EQ(measured("probe.operations.total"), 7);
}

TEST_F(ProbeTest, IsFoundOnADescriptorNumberThatWasReused)
{
    file = File(::open("/dev/null", O_RDONLY | O_CLOEXEC));
    start();
    file = {};
    publishAndTick();
    EXPECT_EQ(measured("probe.operations.total"), 0);
}

TEST_F(ProbeTest, PhasesWithinOneTickHaveExactCountsUpToTheExit)
{
    publish();
    start();
    work(100ms, 5);
    mark("a");
    work(200ms, 1000);
    block->syncs = 2;
    mark("b");
    work(700ms, 1);
    publishAndTick(0s);
    work(500ms, 30);
    publish();
    file = {};
    tick(false);

    const auto found = phases();
    ASSERT_EQ(found.size(), 3);
    EXPECT_EQ(found[0].name, "start → a");
    EXPECT_EQ(found[1].range, (TimeRange{100ms, 300ms}));
    EXPECT_EQ(figure(found[0], "operations"), Reading(5));
    EXPECT_EQ(figure(found[1], "operations"), Reading(1000));
    EXPECT_EQ(figure(found[1], "operations_per_s"), Reading(5000));
    EXPECT_EQ(figure(found[1], "syncs"), Reading(2));
    EXPECT_EQ(figure(found[2], "operations"), Reading(31));
    EXPECT_NE(figure(found[1], "mean_gpu").gap(), nullptr);
    EXPECT_EQ(phases({200ms, 400ms}).front().name, "start → b");
}

TEST_F(ProbeTest, CheckpointsFromBeforeTheRecordingKeepTheirTimes)
{
    mark("a");
    work(4s, 40);
    mark("b");
    work(6s, 2);
    publish();
    start();
    publishAndTick();

    const auto found = phases();
    ASSERT_EQ(found.size(), 2);
    EXPECT_EQ(found[0].range, (TimeRange{-10s, -6s}));
    EXPECT_EQ(figure(found[0], "operations_per_s"), Reading(10));
    EXPECT_EQ(figure(found[1], "operations"), Reading(2));
}

TEST_F(ProbeTest, WatchingAProcessAgainRepeatsNoCheckpointAndLosesNone)
{
    start();
    work(1s, 100);
    mark("load");
    publishAndTick();

    clock->advance(1s);
    Batch unwatched;
    collector->collect({.interval = 1s}, unwatched);
    work(1s, 200);
    mark("train");
    publishAndTick();

    std::vector<std::string> markers;
    for (const Event& event : history.snapshot()->events(TimeRange::everything())) {
        markers.push_back(event.text);
    }
    EXPECT_EQ(markers, (std::vector<std::string>{"load", "train"}));
    const auto all = phases();
    ASSERT_EQ(all.size(), 3U);
    EXPECT_EQ(all[1].range, (TimeRange{1s, 4s}));
    EXPECT_EQ(figure(all[1], "operations"), Reading(200));
}

TEST_F(ProbeTest, PhasesShareOutWhatTheMachineDid)
{
    devices = {{.id = "GPU-0"}, {.id = "GPU-1", .index = 1}, {.id = "MIG-0", .parent = "GPU-0"}};
    const auto second = [&](double level) {
        Batch others;
        others.add("process.cpu", {.process = process}, 50 * level, {});
        others.add("process.memory.rss", {.process = process}, 4096 * level, {});
        others.add("process.cycles", {.process = process}, 1e9, {});
        others.add("process.instructions", {.process = process}, 1e9 * level, {});
        others.add("gpu.utilization", {.device = "GPU-0"}, 20 * level, {});
        others.add("gpu.utilization", {.device = "GPU-1"}, 10, {});
        others.add("gpu.utilization", {.device = "MIG-0"}, 100, {});
        others.add("dram.read", {.device = "all"}, 8000 * level, {});
        others.add("dram.read", {.device = "socket0"}, 8000 * level, {});
        others.add("dram.write", {.device = "all"}, Gap{GapReason::Denied, "no", {}}, {});
        publish();
        tick(true, std::move(others));
    };
    start();
    work(1s, 10);
    mark("warm");
    second(1);
    for (const double level : {4, 2}) {
        work(1s, 50);
        second(level);
    }
    const Phase phase = phases().at(1);
    EXPECT_EQ(figure(phase, "mean_cpu"), Reading(150));
    EXPECT_EQ(figure(phase, "mean_gpu"), Reading(35));
    EXPECT_EQ(figure(phase, "peak_memory"), Reading(16384));
    EXPECT_EQ(figure(phase, "cycles"), Reading(2e9));
    EXPECT_EQ(figure(phase, "ipc"), Reading(3));
    EXPECT_EQ(figure(phase, "dram_read_per_operation"), Reading(480));
    EXPECT_EQ(figure(phase, "dram_write_per_operation").gap()->reason, GapReason::Denied);
}

TEST_F(ProbeTest, ThousandsOfPhasesAreExact)
{
    start();
    for (std::uint64_t step = 0; step < 3000; ++step) {
        work(10ms, step);
        mark("step");
        if (step % 100 == 99) {
            publishAndTick(0s);
        }
    }
    const auto found = phases();
    ASSERT_EQ(found.size(), 3000);
    for (std::size_t step = 0; step < found.size(); ++step) {
        ASSERT_EQ(figure(found[step], "operations"), Reading(static_cast<double>(step)));
    }
}

TEST_F(ProbeTest, OverwrittenAndTornCheckpointsAreCounted)
{
    start();
    for (int count = 0; count < 5000; ++count) {
        mark("flood");
    }
    block->checkpoints[17].sequence = 0;
    publishAndTick();
    EXPECT_EQ(batch.events.size(), 1023);
    EXPECT_EQ(measured("probe.checkpoints.dropped"), 5000 - 1023);
}

TEST_F(ProbeTest, FallingCountersAndTruncationAreGaps)
{
    start();
    block->operations = 100;
    publishAndTick();
    block->operations = 40;
    publishAndTick();
    EXPECT_EQ(measured("probe.operations"), std::nullopt);
    block->operations = 110;
    publishAndTick();
    EXPECT_EQ(measured("probe.operations"), 10);

    ASSERT_EQ(ftruncate(file.descriptor(), 10), 0);
    clock->advance(1s);
    tick();
    EXPECT_EQ(batch.find("probe.operations.total", {.process = process})->gap()->reason, GapReason::Failed);
}

TEST_F(ProbeTest, GarbageYieldsABoundedNumberOfSeries)
{
    start();
    publishAndTick();
    std::mt19937_64 random(static_cast<unsigned>(::testing::UnitTest::GetInstance()->random_seed()));
    for (std::uint64_t round = 0; round < 20; ++round) {
        std::vector<std::uint64_t> words(sizeof(Block) / sizeof(std::uint64_t));
        std::ranges::generate(words, std::ref(random));
        std::memcpy(block.get(), words.data(), sizeof(Block));
        block->magic = probe_layout::magic;
        block->version = probe_layout::version;
        block->checkpointCount = round < 18 ? round + 1 : block->checkpointCount;
        block->checkpoints[round].sequence = round + 1;
        publishAndTick();
    }
    EXPECT_LT(history.snapshot()->directory()->series().size(), 150);
    EXPECT_EQ(history.snapshot()->events(TimeRange::everything()).size(), 18);
    EXPECT_FALSE(phases().empty());
}

TEST_F(ProbeTest, AnotherVersionIsReported)
{
    block->version = 99;
    start();
    publishAndTick();
    EXPECT_EQ(batch.status("probe")->problem, GapReason::Partial);
    EXPECT_TRUE(batch.measurements.empty());
}

TEST(MemoryFile, OpensNeitherAFifoNorAPlainFile)
{
    const test::ScratchTree tree;
    ASSERT_EQ(mkfifo(tree.path("/fifo").c_str(), 0600), 0);
    tree.write("/plain", "text");
    EXPECT_EQ(MemoryFile::open(tree.root(), "/fifo").error(), std::errc::wrong_protocol_type);
    EXPECT_EQ(MemoryFile::open(tree.root(), "/plain").error(), std::errc::wrong_protocol_type);
}

} // namespace
} // namespace loadline

#include "core/sdk/loadline_probe.h"

#include <gtest/gtest.h>

#include <sys/wait.h>

#include <bit>
#include <filesystem>
#include <fstream>
#include <memory>
#include <vector>

namespace {

namespace layout = loadline::probe_layout;

[[noreturn]] void runAndExit(void (*body)())
{
    body();
    const auto& result = *testing::UnitTest::GetInstance()->current_test_info()->result();
    for (int part = 0; part < result.total_part_count(); ++part) {
        const auto& failure = result.GetTestPartResult(part);
        std::fprintf(stderr, "Line %d: %s\n", failure.line_number(), failure.message());
    }
    _exit(result.Failed() ? 1 : 0);
}

/// A probe lasts as long as its process, so each test has a process of its own.
void inNewProcess(void (*body)())
{
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    EXPECT_EXIT(runAndExit(body), testing::ExitedWithCode(0), "");
}

bool passesInFork(void (*body)())
{
    const pid_t child = fork();
    if (child == 0) {
        runAndExit(body);
    }
    int status = -1;
    return waitpid(child, &status, 0) == child && status == 0;
}

std::vector<int> probeDescriptors()
{
    std::vector<int> found;
    for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
        if (std::filesystem::read_symlink(entry) == "/memfd:loadline-probe (deleted)") {
            found.push_back(std::stoi(entry.path().filename()));
        }
    }
    return found;
}

std::unique_ptr<layout::Block> published()
{
    auto block = std::make_unique<layout::Block>();
    EXPECT_EQ(pread(probeDescriptors().at(0), block.get(), sizeof *block, 0), ssize_t{sizeof *block});
    return block;
}

TEST(Sdk, ThreadsThatRaceFromTheFirstCallLoseNothing)
{
    inNewProcess([] {
        std::vector<std::jthread> threads(4);
        for (auto& thread : threads) {
            thread = std::jthread([] {
                for (int step = 0; step < 20'000; ++step) {
                    loadline::operation(3);
                    loadline::sync();
                    if (step % 1000 == 0) {
                        loadline::value("step", step);
                        loadline::checkpoint("lap");
                    }
                }
            });
        }
        threads.clear();
        EXPECT_EQ(probeDescriptors().size(), 1U);
        const auto block = published();
        EXPECT_EQ(block->operations, 240'000U);
        EXPECT_EQ(block->syncs, 80'000U);
        EXPECT_EQ(block->valueCount, 1U);
        EXPECT_EQ(block->checkpointCount, 80U);
    });
}

TEST(Sdk, ResetRewindsStatsButNotWhatAMonitorReads)
{
    inNewProcess([] {
        loadline::operation(100);
        loadline::sync();
        loadline::reset();
        loadline::operation(7);
        const auto stats = loadline::stats();
        EXPECT_EQ(stats.operations, 7U);
        EXPECT_EQ(stats.syncs, 0U);
        EXPECT_DOUBLE_EQ(stats.operationsPerSecond, 7 / stats.elapsedSeconds);
        EXPECT_EQ(loadline::checkpoint("first").phaseOperations, 7U);
        loadline::operation(2);
        EXPECT_EQ(loadline::checkpoint("second").phaseOperations, 2U);
        EXPECT_EQ(published()->operations, 109U);
    });
}

TEST(Sdk, ACheckpointPrintsAsOneLine)
{
    loadline::ProbeCheckpoint point{"epoch 2", {12.5, 900, 4, 3, 72, {}}, 2, 500, 250};
    EXPECT_EQ(point.line(),
              "[epoch 2] memory unavailable | operations 900 (+500, 250.0/s) | syncs 4 | pending 3 | 12.500 s");
    point.stats.memory.resident = 3 << 19;
    EXPECT_TRUE(point.line().starts_with("[epoch 2] memory 1.5 MiB |"));
}

TEST(Sdk, AForkedChildCountsForItself)
{
    inNewProcess([] {
        loadline::operation(5);
        EXPECT_TRUE(passesInFork([] {
            EXPECT_TRUE(probeDescriptors().empty());
            loadline::operation(2);
            EXPECT_EQ(published()->operations, 2U);
            EXPECT_EQ(published()->pid, static_cast<std::uint64_t>(getpid()));
        }));
        EXPECT_EQ(published()->operations, 5U);
    });
}

TEST(Sdk, AForkLeavesAFileThatTookTheDescriptorsNumberOpen)
{
    inNewProcess([] {
        loadline::operation();
        static const int number = probeDescriptors().at(0);
        dup2(STDERR_FILENO, number);
        EXPECT_TRUE(passesInFork([] { EXPECT_NE(fcntl(number, F_GETFD), -1); }));
    });
}

TEST(Sdk, TheBlockIsSealedClosesOnExecAndAvoidsClosedStandardStreams)
{
    inNewProcess([] {
        close(STDIN_FILENO);
        loadline::operation();
        const int file = probeDescriptors().at(0);
        EXPECT_GT(file, STDERR_FILENO);
        EXPECT_EQ(fcntl(file, F_GETFD), FD_CLOEXEC);
        EXPECT_EQ(fcntl(file, F_GET_SEALS), F_SEAL_SEAL | F_SEAL_SHRINK | F_SEAL_GROW);
    });
}

TEST(Sdk, WorksWithoutSharedMemory)
{
    inNewProcess([] {
        const rlimit small{100'000, 100'000};
        ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &small), 0);
        loadline::operation(4);
        EXPECT_TRUE(probeDescriptors().empty());
        EXPECT_EQ(loadline::checkpoint("alone").stats.operations, 4U);
        EXPECT_TRUE(passesInFork([] { EXPECT_EQ(loadline::stats().operations, 0U); }));
    });
}

TEST(Sdk, TheRingKeepsTheNewestCheckpointsAndCutsLabelsBetweenCharacters)
{
    inNewProcess([] {
        for (std::size_t number = 0; number < layout::checkpointSlots; ++number) {
            loadline::checkpoint(std::string(200, 'x'));
            loadline::operation();
        }
        loadline::checkpoint(std::string(94, 'a') + "é");
        const auto block = published();
        EXPECT_EQ(block->checkpointCount, 1025U);
        EXPECT_EQ(block->checkpoints[0].sequence, 1025U);
        EXPECT_EQ(block->checkpoints[0].operations, 1024U);
        EXPECT_EQ(block->checkpoints[0].label, std::string(94, 'a'));
        EXPECT_EQ(block->checkpoints[1].sequence, 2U);
    });
}

TEST(Sdk, AFullTableRefusesOnlyNewNames)
{
    inNewProcess([] {
        for (int name = 0; name < 64; ++name) {
            EXPECT_TRUE(loadline::value(std::to_string(name), 0));
        }
        EXPECT_FALSE(loadline::value("one more", 1));
        EXPECT_TRUE(loadline::value("63", 0.25));
        EXPECT_EQ(std::bit_cast<double>(published()->values[63].bits), 0.25);
        EXPECT_EQ(published()->valuesRefused, 1U);
    });
}

TEST(Sdk, MemoryFollowsAnAllocation)
{
    inNewProcess([] {
        constexpr double size = 64 << 20;
        const auto before = loadline::memory();
        const std::vector<char> held(static_cast<std::size_t>(size), 1);
        const auto after = loadline::memory();
        EXPECT_GT(after.privateFootprint.value() - before.privateFootprint.value(), 0.9 * size);
        EXPECT_GE(after.peakResident.value(), after.resident.value());
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__) || !defined(__GLIBC__)
        EXPECT_FALSE(after.heapUsed || after.heapReserved);
        EXPECT_EQ(published()->heapTime, 0U);
#else
        EXPECT_NEAR(static_cast<double>(after.heapUsed.value() - before.heapUsed.value()), size, 0.01 * size);
        EXPECT_GE(after.heapReserved.value(), after.heapUsed.value());
        EXPECT_EQ(published()->heapUsed, after.heapUsed.value());
#endif
        EXPECT_EQ(held.back(), 1);
    });
}

} // namespace

#include "app/common/options.h"

#include "core/model/error.h"
#include "tests/support/scratch_tree.h"

#include <gtest/gtest.h>

namespace loadline {
namespace {

using namespace std::chrono_literals;
using Texts = std::vector<std::string>;

WindowOptions parse(const Texts& arguments)
{
    std::vector<const char*> argv{"loadline"};
    for (const std::string& argument : arguments) {
        argv.push_back(argument.c_str());
    }
    return parseWindowOptions(static_cast<int>(argv.size()), argv.data()).value();
}

TEST(Options, WatchGpuProcessesUnlessSomethingElseIsPicked)
{
    EXPECT_TRUE(parse({}).settings.watch.gpuProcesses);
    EXPECT_TRUE(parse({"--device", "0", "--without", "dram"}).settings.watch.gpuProcesses);
    EXPECT_TRUE(parse({"--name", "python", "--gpu-processes"}).settings.watch.gpuProcesses);
    EXPECT_FALSE(parse({"--name", "python"}).settings.watch.gpuProcesses);
    EXPECT_FALSE(parse({"--", "true"}).settings.watch.gpuProcesses);
}

TEST(Options, RepeatAndKeepGlobsAsTheyAre)
{
    const WindowOptions options =
        parse({"--name",        "[a,b]",    "--name=py*", "--cmdline", "* -m x",     "--cgroup",  "/job",
               "--no-children", "--device", "1",          "--device",  "GPU-5f",     "--without", "drm",
               "--without",     "probe",    "--interval", "1s",        "--interval", "10ms"});
    const Settings expected{
        .watch = {.names = {"[a,b]", "py*"}, .commandLines = {"* -m x"}, .cgroups = {"/job"}, .children = false},
        .interval = 10ms,
        .devices = {"1", "GPU-5f"},
        .without = {"drm", "probe"}};
    EXPECT_EQ(options.settings, expected);
}

TEST(Options, EverythingAfterTwoDashesIsTheCommand)
{
    const WindowOptions options = parse({"--", "python", "--verbose", "--", "", "--help"});
    EXPECT_EQ(options.command, (Texts{"python", "--verbose", "--", "", "--help"}));
    EXPECT_FALSE(options.verbose);
}

TEST(Options, PidIsLookedUpBelowASysrootGivenAfterIt)
{
    const test::ScratchTree tree;
    tree.writeProcess({.pid = 42, .started = 500});
    const std::vector<TaskId> expected{{42, 5000ms}};
    EXPECT_EQ(parse({"--pid", "42", "--sysroot", tree.path()}).settings.watch.processes, expected);
    EXPECT_THROW(parse({"--pid", "1", "--sysroot", tree.path()}), Failure);
}

TEST(Options, DramPeakIsARateWithItsUnit)
{
    EXPECT_EQ(parse({}).settings.options.dramPeak, std::nullopt);
    EXPECT_EQ(parse({"--dram-peak", "57.5GB/s"}).settings.options.dramPeak, 57.5e9);
    EXPECT_EQ(parse({"--dram-peak", "2 GiB/s"}).settings.options.dramPeak, 2'147'483'648.0);
    for (const char* text : {"", "57.6", "57.6Gb/s", "57,6GB/s", "0GB/s", "-1GB/s", "nanGB/s", "infB/s", "GB/s"}) {
        EXPECT_THROW(parse({"--dram-peak", text}), UsageError) << text;
    }
}

TEST(Options, IntervalIsFromTenMillisecondsToAnHour)
{
    EXPECT_EQ(parse({}).settings.interval, 250ms);
    EXPECT_EQ(parse({"--interval", "0.01"}).settings.interval, 10ms);
    EXPECT_EQ(parse({"--interval", "1h"}).settings.interval, 1h);
    EXPECT_THROW(parse({"--interval", "9ms"}), UsageError);
    EXPECT_THROW(parse({"--interval", "3601"}), UsageError);
}

} // namespace
} // namespace loadline

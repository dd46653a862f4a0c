#include "core/collect/pss/pss_collector.h"
#include "tests/support/manual_clock.h"
#include "tests/support/scratch_tree.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cmath>
#include <filesystem>

#include <unistd.h>

namespace loadline::test {
namespace {

using namespace std::chrono_literals;

/// A job, and a folder that stands for /dev/shm.
class FilesInRam : public ::testing::Test {
protected:
    static constexpr std::int64_t mebibyte = 1 << 20;

    FilesInRam()
    {
        tree.write("/dev/shm/empty", "");
        tree.write("/proc/100/smaps_rollup", "[rollup]\nPss: 1024 kB\nPss_Anon: 1024 kB\nPss_Shmem: 0 kB\n");
        tree.write("/proc/100/stat", FakeTask{.pid = 100}.statLine());
        setUser(getuid());
        measure();
    }

    void setUser(unsigned user) const
    {
        tree.write("/proc/100/status", fmt::format("Name:\tjob\nUid:\t{0}\t{0}\t{0}\t{0}\n", user));
    }

    void makeFile(const std::string& path, int mebibytes) const
    {
        tree.write(path, std::string(static_cast<std::size_t>(mebibytes * mebibyte), 'x'));
    }

    /// The job's files in whole MiB, or -1 if it has no such series.
    long measure()
    {
        clock->advance(2s);
        batch = {};
        collector->collect({.interval = 1s, .watched = {{.id = id, .root = id}}}, batch);
        return mebibytesOf("tree.memory.tmpfs");
    }

    long mebibytesOf(MetricId metricId) const
    {
        const Reading* found = batch.find(metricId, {.process = id});
        return found != nullptr ? std::lround(found->value().value() / mebibyte) : -1;
    }

    long unattributed() const { return mebibytesOf("tree.memory.tmpfs.unattributed"); }

    ScratchTree tree;
    std::shared_ptr<ManualClock> clock = std::make_shared<ManualClock>();
    std::unique_ptr<Collector> collector = makePssCollector({tree.root(), clock});
    TaskId id = FakeTask{.pid = 100}.id();
    Batch batch;
};

TEST_F(FilesInRam, OneThatTheJobHeldCountsUntilItIsDeleted)
{
    EXPECT_EQ(measure(), -1);
    makeFile("/dev/shm/open", 2);
    tree.link("/proc/100/fd/3", "/dev/shm/open");
    tree.write("/proc/100/fdinfo/3", "pos:\t0\nflags:\t02100002\n");
    makeFile("/dev/shm/run/mapped", 3);
    tree.write("/proc/100/maps", "7f00-7f30 rw-s 00000000 00:1f 12     /dev/shm/run/mapped\n");
    tree.write("/proc/100/smaps_rollup", "[rollup]\nPss: 4096 kB\nPss_Anon: 1024 kB\nPss_Shmem: 3072 kB\n");
    EXPECT_EQ(measure(), 5);
    EXPECT_EQ(unattributed(), -1);
    EXPECT_EQ(mebibytesOf("tree.memory.pss"), 6);

    tree.remove("/proc/100/fd");
    tree.remove("/proc/100/maps");
    tree.write("/proc/100/smaps_rollup", "[rollup]\nPss: 1024 kB\nPss_Anon: 1024 kB\nPss_Shmem: 0 kB\n");
    collector->collect({.baseline = true}, batch);
    EXPECT_EQ(measure(), 5);
    EXPECT_EQ(mebibytesOf("tree.memory.pss"), 6);

    tree.remove("/dev/shm/run");
    EXPECT_EQ(measure(), 2);
    tree.remove("/dev/shm/open");
    EXPECT_EQ(measure(), 0);
}

TEST_F(FilesInRam, OneThatTheJobOnlyReadsIsNotItsOwn)
{
    makeFile("/dev/shm/data", 2);
    tree.link("/proc/100/fd/3", "/dev/shm/data");
    tree.write("/proc/100/fdinfo/3", "pos:\t0\nflags:\t02100000\n");
    tree.write("/proc/100/maps", "7f00-7f30 r--s 00000000 00:1f 12     /dev/shm/data\n");
    EXPECT_EQ(measure(), -1);
}

TEST_F(FilesInRam, ThoseWhoseWriterWasNotSeenAreSummedApartFromTheJobsMemory)
{
    makeFile("/dev/shm/first", 2);
    makeFile("/dev/shm/second", 3);
    EXPECT_EQ(measure(), -1);
    EXPECT_EQ(unattributed(), 5);
    EXPECT_EQ(mebibytesOf("tree.memory.pss"), 1);

    tree.remove("/dev/shm/first");
    makeFile("/dev/shm/second", 4);
    tree.write("/proc/100/maps", "7f00-7f30 rw-s 00000000 00:1f 12     /dev/shm/second\n");
    EXPECT_EQ(measure(), 4);
    EXPECT_EQ(unattributed(), 0);
}

TEST_F(FilesInRam, AnotherUsersAreLeftOut)
{
    setUser(getuid() + 1);
    makeFile("/dev/shm/theirs", 2);
    EXPECT_EQ(measure(), -1);
    EXPECT_EQ(unattributed(), -1);
}

TEST_F(FilesInRam, ThoseOlderThanTheJobAreLeftOut)
{
    collector = makePssCollector({tree.root(), clock});
    makeFile("/dev/shm/old", 2);
    std::filesystem::last_write_time(tree.path("/dev/shm/old"), std::chrono::file_clock::from_sys(clock->wall() - 24h));
    EXPECT_EQ(measure(), -1);
    EXPECT_EQ(unattributed(), -1);
}

TEST_F(FilesInRam, AJobInAContainerHasItsOwnFolder)
{
    makeFile("/dev/shm/of-the-host", 4);
    makeFile("/proc/100/root/dev/shm/ours", 2);
    measure();
    EXPECT_EQ(unattributed(), 2);
}

} // namespace
} // namespace loadline::test

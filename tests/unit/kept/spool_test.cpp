#include "core/formats/kept/spool_folder.h"
#include "core/formats/kept/spool_writer.h"
#include "tests/unit/kept/scratch_store.h"

#include <csignal>

#include <gmock/gmock.h>
#include <sys/resource.h>

namespace loadline::test {
namespace {

using namespace std::chrono_literals;
using testing::IsEmpty;

/// While it lives, a write that takes a file past `size` fails as it does on a full disk.
class FileSizeLimit {
public:
    explicit FileSizeLimit(rlim_t size) : handler_(std::signal(SIGXFSZ, SIG_IGN))
    {
        getrlimit(RLIMIT_FSIZE, &before_);
        const rlimit limit{size, before_.rlim_max};
        setrlimit(RLIMIT_FSIZE, &limit);
    }
    ~FileSizeLimit()
    {
        setrlimit(RLIMIT_FSIZE, &before_);
        std::signal(SIGXFSZ, handler_);
    }

private:
    void (*handler_)(int);
    rlimit before_{};
};

class Spooling : public WithStore {
protected:
    static void write(Spool& spool, std::span<const Frame> frames)
    {
        for (const Frame& frame : frames) {
            spool.write(frame);
        }
    }

    static void writeThrough(Spool& spool, std::span<const Frame> frames)
    {
        write(spool, frames);
        spool.contents();
        ASSERT_TRUE(eventually([&] { return spool.status().queued == 0; }));
    }

    static std::string bytesOnDisk(const std::string& spool)
    {
        std::string bytes;
        for (const std::string& piece : kept::spoolPieces(spool)) {
            bytes += FileRoot().read(piece).valueOr("");
        }
        return bytes;
    }

    static Frames framesOnDisk(const std::string& spool)
    {
        const std::string bytes = bytesOnDisk(spool);
        if (bytes.size() < blocksOf({}).at(0).size()) {
            return {};
        }
        CaptureReader reader = readerOf(bytes);
        return readAll(reader);
    }

    static void closeAll() { EXPECT_THAT(Spool::closeAll(), IsEmpty()); }
};

TEST_F(Spooling, GivesAllFramesWrittenSoFarEvenAfterItIsGone)
{
    const Frames frames = eventfulFrames(1, 100, 250ms);
    std::unique_ptr<FrameSource> source;
    {
        Spool spool(someRecording(), store);
        EXPECT_EQ(spool.read()->next(), nullptr);
        writeThrough(spool, std::span(frames).first(50));
        source = spool.read();
        write(spool, std::span(frames).subspan(50));
        EXPECT_TRUE(readAll(*spool.read()) == frames);
    }
    closeAll();
    EXPECT_EQ(source->recording(), someRecording());
    EXPECT_TRUE(readAll(*source) == Frames(frames.begin(), frames.begin() + 50));
}

TEST_F(Spooling, IsInProgressAndThenAPrivateCaptureWithItsNote)
{
    const Frames frames = eventfulFrames(1, 300, 250ms);
    const RecordingNote note{"python train.py --lr 0.1", 3};
    Spool spool(someRecording(), store);
    spool.setNote(note);
    writeThrough(spool, frames);
    const KeptRecording running = only();
    EXPECT_EQ(running.path, spool.path());
    EXPECT_EQ(running.state, State::InProgress);
    EXPECT_EQ(running.writerHost, hostName());
    EXPECT_EQ(running.note, note);
    EXPECT_EQ(permissionsOf(spool.path()), 0700U);
    EXPECT_EQ(permissionsOf(kept::spoolPieces(spool.path()).at(0)), 0600U);
    EXPECT_THROW(store.remove(running), Failure);
    EXPECT_THROW(store.setPinned(running, true), Failure);
    store.tidy({.count = 0});
    EXPECT_EQ(only(), running);

    closeAll();
    const KeptRecording kept = only();
    EXPECT_EQ(kept.state, State::Closed);
    EXPECT_EQ(kept.note, note);
    EXPECT_EQ(kept.start, someRecording().start);
    EXPECT_EQ(kept.length, frames.back().time);
    EXPECT_THAT(kept.path, testing::ContainsRegex(R"(/kept/20.*_python_train-py\..*\.loadline$)"));
    EXPECT_EQ(permissionsOf(kept.path), 0600U);
    EXPECT_EQ(permissionsOf(store.folder()), 0700U);
    EXPECT_TRUE(framesOf(kept) == frames);
    EXPECT_TRUE(framesOf(running) == frames);
    EXPECT_THAT(namesIn(store.spoolFolder()), IsEmpty());
}

TEST_F(Spooling, OneWithNoFrameOrWithALimitOfNoneLeavesNothing)
{
    const Spool empty(someRecording(), store);
    Spool unwanted(someRecording(), store);
    unwanted.setKeptLimits({.count = 0});
    writeThrough(unwanted, variedFrames(10));
    closeAll();
    EXPECT_THAT(namesIn(store.folder()), IsEmpty());
    EXPECT_THAT(namesIn(store.spoolFolder()), IsEmpty());
}

TEST_F(Spooling, ClosingAppliesTheLimitsButSparesItsOwnRecording)
{
    store.add({.start = someRecording().start - 1h}, ".csv", [](ByteSink& file) { file.write("older"); });
    Spool spool(someRecording(), store);
    spool.setKeptLimits({.size = 10});
    write(spool, variedFrames(10));
    closeAll();
    EXPECT_TRUE(framesOf(only()) == variedFrames(10));
}

TEST_F(Spooling, IsKeptWithoutCommandLinesOnceTheyAreLeftOut)
{
    Frames frames = variedFrames(10);
    frames[0].processes.push_back({.id = {7}, .name = "python", .commandLine = "python private.py", .watched = true});
    Spool spool(someRecording(), store);
    write(spool, frames);
    spool.setNote({}, /*removeCommandLines=*/true);
    closeAll();
    EXPECT_EQ(only().note.command, "python");
    EXPECT_EQ(framesOf(only()).at(0).processes.at(0).commandLine, "");
    EXPECT_TRUE(withoutChanges(framesOf(only())) == withoutChanges(frames));
}

TEST_F(Spooling, WithNowhereToSpoolItIsHeldInMemoryAndStillKept)
{
    tree.write("/cache", "a file where the folder should be");
    const Frames frames = eventfulFrames(1, 300, 250ms);
    Spool spool(someRecording(), store);
    write(spool, frames);
    ASSERT_TRUE(eventually([&] { return !spool.status().problem.empty(); }));
    EXPECT_TRUE(readAll(*spool.read()) == frames);
    closeAll();
    EXPECT_TRUE(framesOf(only()) == frames);
}

TEST_F(Spooling, StaysListedWhileTheOtherFolderCannotTakeIt)
{
    tree.write("/data", "a file where the folder should be");
    const Frames frames = variedFrames(10);
    Spool spool(someRecording(), store);
    spool.setNote({"make", 0});
    write(spool, frames);
    closeAll();
    store.tidy({});
    EXPECT_EQ(only().path, spool.path());
    EXPECT_EQ(only().state, State::Closed);
    store.setPinned(only(), true);

    tree.remove("/data");
    store.tidy({.count = 0});
    EXPECT_TRUE(only().path.starts_with(store.folder()) && only().pinned);
    EXPECT_EQ(only().note, (RecordingNote{"make", 0}));
    EXPECT_TRUE(framesOf(only()) == frames);
}

TEST_F(Spooling, PutsBackItsFolderWhenThatIsRemoved)
{
    const Frames frames = variedFrames(1000);
    Spool spool(someRecording(), store, 400'000);
    spool.setNote({"make"});
    writeThrough(spool, std::span(frames).first(900));
    ASSERT_GT(kept::spoolPieces(spool.path()).size(), 0U);
    tree.remove("/cache");
    writeThrough(spool, std::span(frames).subspan(900));
    EXPECT_TRUE(framesOnDisk(spool.path()) == frames);
    EXPECT_EQ(only().state, State::InProgress);
    EXPECT_EQ(only().note.command, "make");

    tree.remove("/cache");
    closeAll();
    EXPECT_TRUE(framesOf(only()) == frames);
}

TEST_F(Spooling, GoesOnFromTheLastDirectoryIfItsRemovedFilesCannotBeRead)
{
    const Frames frames = variedFrames(700);
    Spool spool(someRecording(), store);
    writeThrough(spool, std::span(frames).first(600));
    std::filesystem::resize_file(kept::spoolPieces(spool.path()).at(0), 0);
    tree.remove("/cache");
    write(spool, std::span(frames).subspan(600));
    closeAll();
    ASSERT_GT(spool.droppedUntil(), 0s);
    ASSERT_LT(spool.droppedUntil(), frames[600].time);
    EXPECT_TRUE(withoutChanges(framesOf(only())) ==
                withoutChanges(Frames(frames.begin() + spool.droppedUntil() / 250ms, frames.end())));
}

TEST_F(Spooling, DropsItsOldestPartAtTheCapAndTheRestIsACapture)
{
    const Frames frames = variedFrames(5000);
    Spool spool(someRecording(), store, 60'000);
    writeThrough(spool, frames);
    const Frames rest = readAll(*spool.read());

    ASSERT_GT(spool.droppedUntil(), 0s);
    const Frames expected(frames.begin() + spool.droppedUntil() / 250ms, frames.end());
    EXPECT_TRUE(withoutChanges(rest) == withoutChanges(expected));
    EXPECT_EQ(rest.at(0).series, frames[0].series);

    const std::string onDisk = bytesOnDisk(spool.path());
    EXPECT_EQ(spool.size(), onDisk.size());
    EXPECT_LE(onDisk.size(), 60'000U);
    EXPECT_GT(onDisk.size(), 30'000U);
    CaptureReader reader = readerOf(onDisk);
    EXPECT_TRUE(readAll(reader) == rest);
    EXPECT_TRUE(reader.warnings().empty());

    spool.setSizeCap(Spool::defaultSizeCap);
    closeAll();
    EXPECT_TRUE(framesOf(only()) == rest);
    EXPECT_EQ(only().start, someRecording().start + spool.droppedUntil());
}

TEST_F(Spooling, FollowsACapThatChanges)
{
    const Frames frames = variedFrames(5000);
    Spool spool(someRecording(), store, 60'000);
    writeThrough(spool, std::span(frames).first(2500));
    ASSERT_GT(bytesOnDisk(spool.path()).size(), 30'000U);
    spool.setSizeCap(30'000);
    writeThrough(spool, std::span(frames).subspan(2500, 10));
    EXPECT_LE(bytesOnDisk(spool.path()).size(), 30'000U);

    const Nanoseconds dropped = spool.droppedUntil();
    spool.setSizeCap(Spool::defaultSizeCap);
    writeThrough(spool, std::span(frames).subspan(2510));
    EXPECT_EQ(spool.droppedUntil(), dropped);
}

TEST_F(Spooling, GetsAFrameToTheDiskThoughNoOtherFollows)
{
    const Frames frames = variedFrames(3);
    Spool spool(someRecording(), store);
    write(spool, frames);
    EXPECT_TRUE(eventually([&] { return framesOnDisk(spool.path()) == frames; }));
}

TEST_F(Spooling, GetsANoteToTheDiskThoughNoFrameFollows)
{
    Spool spool(someRecording(), store);
    writeThrough(spool, variedFrames(3));
    spool.setNote({"make", 2});
    EXPECT_TRUE(eventually([&] { return only().note.exitStatus == 2; }));
}

TEST_F(Spooling, IsSavedAsACompleteCaptureAndGoesOn)
{
    const Frames frames = eventfulFrames(4, 700, 250ms);
    Spool spool(someRecording(), store);
    write(spool, std::span(frames).first(600));
    const SpoolContents contents = spool.contents();
    write(spool, std::span(frames).subspan(600));

    BlockList output;
    EXPECT_TRUE(contents.save(output));
    CaptureReader saved = readerOf(joined(output.blocks));
    EXPECT_TRUE(readAll(saved) == Frames(frames.begin(), frames.begin() + 600));
    EXPECT_TRUE(saved.finished() && saved.warnings().empty());
    EXPECT_TRUE(readAll(*spool.read()) == frames);
}

TEST_F(Spooling, SavingTellsItsProgressAndCanBeStopped)
{
    Spool spool(someRecording(), store, 60'000);
    writeThrough(spool, variedFrames(1000));
    std::stop_source stop;
    double progress = 0;
    BlockList output;
    EXPECT_FALSE(spool.contents().save(output, stop.get_token(), [&](double share) {
        progress = share;
        stop.request_stop();
    }));
    EXPECT_DOUBLE_EQ(progress, static_cast<double>(output.blocks.at(0).size()) / static_cast<double>(spool.size()));
    EXPECT_LT(progress, 1);
}

TEST_F(Spooling, AFullDiskLosesNothingAndWritingResumes)
{
    const Frames frames = eventfulFrames(2, 1000, 250ms);
    Spool spool(someRecording(), store);
    {
        const FileSizeLimit limit(5000);
        write(spool, frames);
        ASSERT_TRUE(eventually([&] { return spool.status().problem.ends_with(": File too large"); }));
        EXPECT_TRUE(readAll(*spool.read()) == frames);
    }
    ASSERT_TRUE(eventually([&] { return spool.status().problem.empty(); }));
    EXPECT_TRUE(framesOnDisk(spool.path()) == frames);
}

TEST_F(Spooling, BlocksThatTheDiskHasDroppedAreWrittenAgainInPlace)
{
    const std::vector<std::string> blocks = blocksOf(variedFrames(700));
    kept::SpoolWriter writer(store.spoolFolder(), 200'000);
    const auto writeFrom = [&](std::size_t first) {
        std::ranges::for_each(std::span(blocks).subspan(first), [&](const auto& block) { writer.write(block); });
    };
    writeFrom(0);
    const std::size_t synced = joined(std::span(blocks).first(5)).size();
    for (const std::string& piece : kept::spoolPieces(writer.path())) {
        std::filesystem::resize_file(piece, piece.ends_with("00000001.loadline") ? synced : 0);
    }
    ASSERT_TRUE(writer.rewind(synced));
    writeFrom(5);
    EXPECT_TRUE(bytesOnDisk(writer.path()) == joined(blocks));
}

TEST_F(Spooling, RefillsAnotherThreadWithoutAHoleWhileItIsWritten)
{
    const Frames frames = eventfulFrames(3, 1000, 250ms);
    Spool spool(someRecording(), store);
    const std::jthread sampling([&] { write(spool, frames); });
    Frames read;
    while (read.size() < frames.size()) {
        for (const Frame& frame : readAll(*spool.read(read.empty() ? 0ns : read.back().time + 1ns))) {
            read.push_back(frame);
        }
    }
    EXPECT_TRUE(withoutChanges(read) == withoutChanges(frames));
    EXPECT_EQ(directoryOf(read).series(), directoryOf(frames).series());
}

} // namespace
} // namespace loadline::test

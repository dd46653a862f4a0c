#include "core/formats/kept/draft_file.h"
#include "core/formats/kept/kept_folder.h"
#include "core/model/error.h"
#include "tests/unit/kept/scratch_store.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace loadline::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;

class Keeping : public WithStore {
protected:
    /// What a recorder of Loadline 0.1 leaves that dies halfway through a block. Returns the folder.
    std::string leaveReleasedSpool(const Frames& frames, bool onePiece = false) const
    {
        std::vector<std::string> pieces{""};
        for (const std::string& block : blocksOf(frames)) {
            const capture::BlockHeader header = headerOf(block);
            if (header.kind == capture::BlockKind::Directory && header.after > 0s && !onePiece) {
                pieces.emplace_back();
            }
            pieces.back() += header.kind == capture::BlockKind::End ? blocksOf({}).at(0).substr(0, 50) : block;
        }
        for (std::size_t i = 0; i < pieces.size(); ++i) {
            tree.write(fmt::format("/cache/spools/spool-Ab3dE9/{:08}.loadline", i + 1), pieces[i]);
        }
        tree.write("/cache/spools/spool-Ab3dE9/lock", "");
        return tree.path("/cache/spools/spool-Ab3dE9");
    }

    std::string leaveSpoolOf(const ProcessIdentity& owner, const Frames& frames, bool onePiece = false) const
    {
        std::string spool = leaveReleasedSpool(frames, onePiece);
        kept::writeSidecar(kept::spoolSidecarPath(spool),
                           {.description = {.note = {"make all", 2}}, .owner = kept::SpoolOwner{owner, true}});
        return spool;
    }

    std::string leaveCrashedSpool(const Frames& frames, bool onePiece = false) const
    {
        ProcessIdentity owner = ownIdentity();
        owner.pid = 5'000'000; // Above PID_MAX_LIMIT.
        return leaveSpoolOf(owner, frames, onePiece);
    }

    static void backdate(const std::string& folder, std::chrono::hours age)
    {
        for (const auto& entry : std::filesystem::directory_iterator(folder)) {
            std::filesystem::last_write_time(entry, std::chrono::file_clock::now() - age);
        }
    }

    KeptRecording addFile(const std::string& command, std::chrono::hours start, std::size_t size,
                          Nanoseconds length = 1s) const
    {
        KeptRecording added{
            .host = "gpu7", .note = {command}, .start = someRecording().start + start, .length = length};
        added.path = store.add(added, ".csv", [size](ByteSink& file) { file.write(std::string(size, 'x')); });
        added.size = size;
        return added;
    }

    std::vector<std::string> commands() const
    {
        std::vector<std::string> all;
        for (const KeptRecording& recording : store.list()) {
            all.push_back(recording.note.command);
        }
        return all;
    }
};

TEST_F(Keeping, AnAddedFileIsListedAsItWasDescribed)
{
    EXPECT_THAT(store.list(), IsEmpty());
    KeptRecording expected{.host = "../gpu7.example.org",
                           .note = {"/bin/é\"\n $(x) ../y", 137},
                           .start = someRecording().start,
                           .length = 90s,
                           .size = 4,
                           .state = State::Rescued};
    expected.path = store.add(expected, ".csv", [](ByteSink& file) { file.write("a,b\n"); });
    EXPECT_EQ(only(), expected);
    EXPECT_THAT(expected.path.substr(store.folder().size()), testing::MatchesRegex(R"(/[-_.0-9a-z]+\.csv)"));
    EXPECT_EQ(bytesOf(*store.open(expected)), "a,b\n");
    EXPECT_EQ(permissionsOf(expected.path), 0600U);

    const auto opened = store.open(expected);
    store.remove(expected);
    EXPECT_THAT(namesIn(store.folder()), IsEmpty());
    EXPECT_EQ(bytesOf(*opened), "a,b\n");
}

TEST_F(Keeping, AFileThatAnotherNodeExtendsIsInProgress)
{
    KeptRecording added{.start = someRecording().start, .size = 2, .state = State::Rescued};
    added.path = store.add(added, ".csv", [](ByteSink& file) { file.write("a\n"); });
    kept::writeKeptSidecar(added, kept::SpoolOwner{{.host = "gpu7", .bootId = "another", .pid = 1}});
    EXPECT_EQ(only().state, State::InProgress);
    EXPECT_EQ(only().writerHost, "gpu7");
    EXPECT_THROW(store.remove(added), Failure);
    EXPECT_THROW(store.setPinned(added, true), Failure);

    const auto longAgo = std::filesystem::file_time_type::clock::now() - 3min;
    for (const auto& entry : std::filesystem::directory_iterator(store.folder())) {
        std::filesystem::last_write_time(entry, longAgo);
    }
    EXPECT_EQ(only(), added);

    EXPECT_TRUE(store.extend(added, [](ByteSink& file) { file.write("b\n"); }));
    EXPECT_EQ(bytesOf(*store.open(added)), "a\nb\n");
    store.remove(added); // Its own writer may.
    EXPECT_FALSE(store.extend(added, [](ByteSink&) {}));
}

TEST_F(Keeping, AFileThatFailsHalfwayLeavesNothing)
{
    const auto failHalfway = [](ByteSink& file) {
        file.write("half");
        throw Failure("no more");
    };
    EXPECT_THROW(store.add({.start = someRecording().start}, ".csv", failHalfway), Failure);
    EXPECT_THAT(namesIn(store.folder()), IsEmpty());
    EXPECT_THROW(KeptRecordings("", "").add({}, ".csv", [](ByteSink&) {}), Failure);
}

TEST_F(Keeping, AFailureToWriteNamesTheFolderAndNotTheDraft)
{
    const std::string missing = store.folder() + "/missing";
    EXPECT_THAT([&] { kept::writeWhole(missing + "/run.csv", [](ByteSink&) {}); },
                testing::ThrowsMessage<Failure>("cannot write in " + missing + ": No such file or directory"));
}

TEST_F(Keeping, TheOldestGoAtEitherLimitAndPinnedOnesNeitherGoNorCount)
{
    store.setPinned(addFile("pinned", 0h, 1000), true);
    addFile("long", 1h, 10, 100h);
    addFile("a", 2h, 10);
    addFile("b", 3h, 10);
    addFile("c", 4h, 10);
    store.tidy({.size = 40, .count = 4});
    EXPECT_THAT(commands(), ElementsAre("c", "b", "a", "long", "pinned"));
    store.tidy({.size = 40, .count = 3});
    EXPECT_THAT(commands(), ElementsAre("c", "b", "long", "pinned"));
    store.tidy({.size = 29});
    EXPECT_THAT(commands(), ElementsAre("c", "long", "pinned"));
    store.tidy({.size = 1});
    EXPECT_THAT(commands(), ElementsAre("long", "pinned"));
    store.tidy({.count = 0});
    EXPECT_THAT(commands(), ElementsAre("pinned"));
    store.setPinned(only(), false);
    store.tidy({.count = 0});
    EXPECT_THAT(namesIn(store.folder()), IsEmpty());
}

TEST_F(Keeping, TheUsersOwnFilesInTheFolderAreLeftAlone)
{
    const std::vector<std::string> names{".notes.json", ".part", "2026-01-01_120000_a.b (copy).loadline",
                                         "mine.loadline"};
    for (const std::string& name : names) {
        tree.write("/data/kept/" + name, captureOf(variedFrames(2)));
    }
    backdate(store.folder(), 100h);
    store.tidy({.count = 0});
    EXPECT_THAT(store.list(), IsEmpty());
    EXPECT_EQ(namesIn(store.folder()), names);
}

TEST_F(Keeping, ACrashedSpoolBecomesACaptureWithoutItsCutEnd)
{
    const Frames frames = variedFrames(700);
    for (const bool onePiece : {false, true}) {
        leaveCrashedSpool(frames, onePiece);
        EXPECT_EQ(only().state, State::Interrupted);
        EXPECT_TRUE(framesOf(only()) == frames);
        store.tidy({});
        EXPECT_THAT(namesIn(store.spoolFolder()), IsEmpty());
        EXPECT_EQ(only().state, State::Interrupted);
        EXPECT_EQ(only().note, (RecordingNote{"make all", 2}));
        EXPECT_EQ(only().length, frames.back().time);
        EXPECT_TRUE(framesOf(only()) == frames);
        store.remove(only());
    }
}

TEST_F(Keeping, ASolePieceIsMovedAndNotCopied)
{
    std::filesystem::create_hard_link(leaveCrashedSpool(variedFrames(10)) + "/00000001.loadline", tree.path("/link"));
    store.tidy({});
    EXPECT_TRUE(std::filesystem::equivalent(only().path, tree.path("/link")));
}

TEST_F(Keeping, LosingTheSidecarLosesOnlyTheNote)
{
    Frames frames = variedFrames(700);
    frames[500].processes.push_back({.id = {7}, .name = "python", .watched = true});
    leaveCrashedSpool(frames);
    store.tidy({});
    KeptRecording expected = only();
    expected.note = {"python"};
    expected.watchedOnly = true;
    expected.state = State::Closed;
    const std::string sidecar = "/data/kept/" + namesIn(store.folder()).at(0);
    for (const char* damage : {"", "[1]", R"({"start_ns": "soon"})"}) {
        tree.write(sidecar, damage);
        EXPECT_EQ(only(), expected);
    }
    tree.remove(sidecar);
    EXPECT_EQ(only(), expected);
}

TEST_F(Keeping, AKillBeforeTheSpoolIsRemovedDuplicatesNothing)
{
    const Frames frames = variedFrames(700);
    leaveCrashedSpool(frames);
    store.tidy({});
    store.setPinned(only(), true);
    const KeptRecording kept = only();
    leaveCrashedSpool(frames);
    EXPECT_EQ(only(), kept);
    store.tidy({});
    EXPECT_EQ(only(), kept);
    EXPECT_THAT(namesIn(store.spoolFolder()), IsEmpty());

    leaveCrashedSpool(frames);
    store.remove(kept);
    EXPECT_THAT(store.list(), IsEmpty());
}

TEST_F(Keeping, WhatAKillLeavesIsClearedAwayUnlessItMayBeInUse)
{
    const std::string name = addFile("a", 0h, 1).path.substr(store.folder().size() + 1);
    tree.write("/data/kept/.2026-01-01_120000_a.old.loadline.json", "{}");
    tree.write("/data/kept/.2026-01-01_120000_a.old.loadline.x.part", "");
    backdate(store.folder(), 100h);
    tree.write("/data/kept/." + name + ".x.part", "");
    tree.write("/data/kept/.2000-01-01_120000_a.new.loadline.x.part", "");
    tree.write("/cache/spools/removed-x/00000001.loadline", "");
    store.tidy({});
    EXPECT_THAT(namesIn(store.folder()),
                ElementsAre(".2000-01-01_120000_a.new.loadline.x.part", "." + name + ".json", name));
    EXPECT_THAT(namesIn(store.spoolFolder()), IsEmpty());
}

TEST_F(Keeping, ARecorderThatWasTakenForDeadReplacesItsShorterCapture)
{
    leaveCrashedSpool(variedFrames(10));
    store.tidy({});
    store.setPinned(only(), true);
    leaveCrashedSpool(variedFrames(700));
    store.tidy({});
    EXPECT_TRUE(only().pinned);
    EXPECT_TRUE(framesOf(only()) == variedFrames(700));
}

TEST_F(Keeping, SeveralThatTidyAtOnceGiveOneWholeCapture)
{
    const Frames frames = variedFrames(700);
    for (int round = 0; round < 10; ++round) {
        leaveCrashedSpool(frames, /*onePiece=*/round % 2 == 0);
        {
            std::vector<std::jthread> threads(4);
            std::ranges::generate(threads, [this] { return std::jthread([this] { store.tidy({}); }); });
        }
        EXPECT_EQ(only().note.command, "make all");
        EXPECT_TRUE(framesOf(only()) == frames);
        store.remove(only());
    }
}

TEST_F(Keeping, AnotherNodesSpoolIsUntouchableUntilItHasBeenSilentForADay)
{
    const std::string spool = leaveSpoolOf({"node2", "machine2", "boot2", "pid:[1]", 5'000'000}, variedFrames(10));
    backdate(spool, 23h);
    store.tidy({.count = 0});
    EXPECT_EQ(only().state, State::InProgress);
    EXPECT_EQ(only().writerHost, "node2");
    EXPECT_THROW(store.remove(only()), Failure);
    EXPECT_TRUE(framesOf(only()) == variedFrames(10));

    backdate(spool, 25h);
    store.tidy({});
    EXPECT_EQ(only().state, State::Interrupted);
    EXPECT_THAT(namesIn(store.spoolFolder()), IsEmpty());
}

TEST_F(Keeping, ANodeWhoseClockIsDaysBehindIsSeenToWrite)
{
    const std::string spool = leaveReleasedSpool(variedFrames(10));
    backdate(spool, 100h);
    const std::jthread writer([&](const std::stop_token& stop) {
        while (!stop.stop_requested()) {
            backdate(spool, 100h);
            std::this_thread::sleep_for(10ms);
        }
    });
    store.tidy({.count = 0});
    EXPECT_EQ(only().state, State::InProgress);
}

TEST_F(Keeping, ASpoolOfTheReleasedVersionIsKept)
{
    const Frames frames = eventfulFrames(1, 700, 250ms);
    const std::string spool = leaveReleasedSpool(frames);
    EXPECT_EQ(only().state, State::InProgress); // It is of another host.
    backdate(spool, 25h);
    store.tidy({.count = 0});
    EXPECT_TRUE(only().pinned);
    EXPECT_EQ(only().state, State::Interrupted);
    EXPECT_EQ(only().host, someRecording().host);
    EXPECT_TRUE(framesOf(only()) == frames);
}

TEST_F(Keeping, ASpoolWithNoFrameIsClearedAwayAndANewerVersionsIsLeftAlone)
{
    leaveCrashedSpool({});
    std::string block = blocksOf(variedFrames(1)).at(2);
    capture::BlockHeader header = headerOf(block);
    header.version = 2;
    tree.write("/cache/spools/spool-future/lock", "");
    tree.write("/cache/spools/spool-future/00000001.loadline",
               block.replace(0, capture::headerSize, encodeHeader(header)));
    backdate(tree.path("/cache/spools/spool-future"), 100h);
    store.tidy({.count = 0});
    EXPECT_THAT(store.list(), IsEmpty());
    EXPECT_THAT(namesIn(store.spoolFolder()), ElementsAre("spool-future"));
}

} // namespace
} // namespace loadline::test

#include "core/platform/files/output_file.h"

#include "core/model/error.h"
#include "tests/support/scratch_tree.h"

#include <gtest/gtest.h>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace loadline {
namespace {

using Mode = OutputFile::Mode;
using Names = std::vector<std::string>;

template <typename Action>
std::string failureOf(Action action)
{
    try {
        action();
    } catch (const Failure& failure) {
        return failure.what();
    }
    return "no failure";
}

class Output : public testing::Test {
protected:
    std::string contents(std::string_view name = "/out") const { return tree.root().read(name).valueOr("(none)"); }
    Names files() const { return *tree.root().list("/"); }

    test::ScratchTree tree;
    std::string path = tree.path("/out");
};

class OutputInEitherMode : public Output, public testing::WithParamInterface<Mode> {};

INSTANTIATE_TEST_SUITE_P(, OutputInEitherMode, testing::Values(Mode::InPlace, Mode::WhenComplete));

TEST_P(OutputInEitherMode, RefusesAnExistingFile)
{
    tree.write("/out", "old");
    EXPECT_EQ(failureOf([&] { OutputFile(path, GetParam(), false); }), path + " already exists; --force replaces it");
    EXPECT_EQ(contents(), "old");
}

TEST_P(OutputInEitherMode, ForceReplacesWhatALinkPointsToAndKeepsItsPermissions)
{
    tree.write("/target", "old and longer");
    chmod(tree.path("/target").c_str(), 0600);
    tree.link("/out", "target");
    OutputFile output(path, GetParam(), true);
    output.write("new");
    output.finish();

    struct stat status{};
    stat(path.c_str(), &status);
    EXPECT_EQ(contents("/target"), "new");
    EXPECT_EQ(status.st_mode & ACCESSPERMS, 0600U);
    EXPECT_EQ(files(), (Names{"out", "target"}));
}

TEST_P(OutputInEitherMode, ChangesNothingUntilItIsWritten)
{
    tree.write("/out", "old");
    {
        const OutputFile replacing(path, GetParam(), true);
        const OutputFile creating(tree.path("/new"), GetParam(), false);
    }
    EXPECT_EQ(contents(), "old");
    EXPECT_EQ(files(), Names{"out"});
}

TEST_P(OutputInEitherMode, NamesTheCauseOfAnError)
{
    const auto writeTo = [](const std::string& name) {
        return failureOf([&] { OutputFile(name, GetParam(), true).write("bytes"); });
    };
    EXPECT_EQ(writeTo(path + "/x"), "cannot write to " + path + "/x: No such file or directory");
    EXPECT_EQ(writeTo(tree.path()), "cannot write to " + tree.path() + ": Is a directory");
    EXPECT_EQ(writeTo("/dev/full"), "cannot write to /dev/full: No space left on device");
}

TEST_P(OutputInEitherMode, WritesThroughAFifoWithoutForce)
{
    ASSERT_EQ(mkfifo(path.c_str(), 0600), 0);
    const File reader(open(path.c_str(), O_RDONLY | O_NONBLOCK));
    OutputFile output(path, GetParam(), false);
    output.write("bytes");
    output.finish();

    std::string received(5, ' ');
    EXPECT_EQ(read(reader.descriptor(), received.data(), received.size()), 5);
    EXPECT_EQ(received, "bytes");
}

TEST_F(Output, RecordingIsThereWithoutBeingFinished)
{
    OutputFile(path, Mode::InPlace, false).write("so far");
    EXPECT_EQ(contents(), "so far");
}

TEST_F(Output, RecordingThatIsReplacedKeepsItsOwnBytes)
{
    OutputFile first(path, Mode::InPlace, true);
    first.write("first");
    OutputFile second(path, Mode::InPlace, true);
    EXPECT_EQ(first.currentPath(), path);
    second.write("2nd");
    first.write(" run");

    std::string own(9, ' ');
    first.read(0, own);
    EXPECT_EQ(own, "first run");
    EXPECT_EQ(contents(), "2nd");
    EXPECT_EQ(first.currentPath(), std::nullopt);
    EXPECT_EQ(second.currentPath(), path);
}

TEST_F(Output, RecordingThatNeverStartedSparesTheOneThatReplacedIt)
{
    {
        const OutputFile first(path, Mode::InPlace, true);
        OutputFile(path, Mode::InPlace, true).write("second");
    }
    EXPECT_EQ(contents(), "second");
}

TEST_F(Output, ExportAppearsOnlyWhenFinished)
{
    OutputFile output(path, Mode::WhenComplete, false);
    output.write("all");
    EXPECT_EQ(contents(), "(none)");
    output.finish();
    EXPECT_EQ(contents(), "all");
    EXPECT_EQ(files(), Names{"out"});
}

TEST_F(Output, AbandonedExportLeavesTheOldFile)
{
    tree.write("/out", "old");
    OutputFile(path, Mode::WhenComplete, true).write("half");
    EXPECT_EQ(contents(), "old");
    EXPECT_EQ(files(), Names{"out"});
}

TEST_F(Output, ExportSparesAFileThatAppearedMeanwhile)
{
    OutputFile output(path, Mode::WhenComplete, false);
    tree.write("/out", "someone else's");
    EXPECT_THROW(output.finish(), Failure);
    EXPECT_EQ(contents(), "someone else's");
}

} // namespace
} // namespace loadline

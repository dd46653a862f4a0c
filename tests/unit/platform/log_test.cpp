#include "core/platform/system/log.h"

#include "core/model/text.h"
#include "tests/support/scratch_tree.h"

#include <gtest/gtest.h>

#include <cstdlib>

namespace loadline {
namespace {

class Log : public testing::Test {
protected:
    void SetUp() override { setenv("XDG_STATE_HOME", tree.path("/state").c_str(), 1); }
    void TearDown() override
    {
        // Nothing can be created below a device, so later tests log nowhere.
        setenv("XDG_STATE_HOME", "/dev/null", 1);
        log::start("test", false);
    }

    /// Without their time and process id.
    std::vector<std::string> messages() const
    {
        log::flush(std::chrono::minutes(1));
        const std::string text = tree.root().read("/state/loadline/test.log").valueOr("");
        std::vector<std::string> found;
        for (const std::string_view line : split(text, '\n')) {
            found.emplace_back(line.substr(line.find("] ") + 2));
        }
        return found;
    }

    test::ScratchTree tree;
};

TEST_F(Log, GoesToTheStateFolderWithoutDebugMessages)
{
    EXPECT_EQ(log::start("test", false), tree.path("/state/loadline/test.log"));
    log::debug("detail");
    log::info("started");
    EXPECT_EQ(messages(), std::vector<std::string>{"info: started"});
}

TEST_F(Log, VerboseAddsDebugMessagesAndCopiesToStandardError)
{
    log::start("test", true);
    testing::internal::CaptureStderr();
    log::debug("detail");
    log::flush();
    EXPECT_TRUE(testing::internal::GetCapturedStderr().ends_with("debug: detail\n"));
    EXPECT_EQ(messages(), std::vector<std::string>{"debug: detail"});
}

TEST_F(Log, RepeatingFaultIsLoggedOnce)
{
    log::start("test", false);
    for (int tick = 0; tick < 100; ++tick) {
        log::fault("the driver is gone");
        log::fault("the counter is denied");
    }
    EXPECT_EQ(messages(), (std::vector<std::string>{"warning: the driver is gone", "warning: the counter is denied"}));
}

TEST_F(Log, ProcessNameCannotAddALineOrAFormatField)
{
    log::start("test", false);
    log::info("a\nb {} %v \x1b[2J");
    EXPECT_EQ(messages(), std::vector<std::string>{R"(info: a\nb {} %v \x1b[2J)"});
}

TEST_F(Log, RotatesThroughThreeFiles)
{
    log::start("test", false);
    for (int line = 0; line < 50; ++line) {
        log::info(std::string(100'000, 'x'));
    }
    log::info("last");
    EXPECT_EQ(messages().back(), "info: last");
    EXPECT_EQ(*tree.root().list("/state/loadline"), (std::vector<std::string>{"test.1.log", "test.2.log", "test.log"}));
    EXPECT_LE(tree.root().read("/state/loadline/test.1.log")->size(), 1U << 20);
}

TEST_F(Log, UnwritableFolderStopsNoOne)
{
    tree.write("/state", "a file in the folder's place");
    EXPECT_EQ(log::start("test", false), "");
    EXPECT_NO_THROW(log::fault("goes nowhere"));
}

} // namespace
} // namespace loadline

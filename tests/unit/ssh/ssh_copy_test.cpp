#include "core/remote/ssh_copy.h"

#include "core/model/error.h"
#include "core/remote/ssh_command.h"
#include "tests/unit/ssh/login_shell.h"

#include <gtest/gtest.h>

#include <filesystem>

namespace loadline {
namespace {

using namespace test;

class SshCopy : public testing::Test {
protected:
    bool copy(const std::string& program)
    {
        here.write("/recorder", program);
        return copyRecorder(
            asLogin(sshCopyCommand("gpu7"), home), stop.get_token(), [](double) {},
            [this](std::string_view kind) {
                kinds.emplace_back(kind);
                if (stopMidway) {
                    stop.request_stop();
                }
                return here.path("/recorder");
            });
    }
    std::string failureOf(const std::string& program)
    {
        try {
            copy(program);
        } catch (const Failure& failure) {
            return failure.what();
        }
        return "no failure";
    }
    std::string startAgent() const { return outputOf(asLogin(sshAgentCommand({.host = "gpu7"}), home)); }
    auto filesThere() const
    {
        const std::filesystem::recursive_directory_iterator entries(home.path());
        return std::count_if(begin(entries), end(entries), [](const auto& entry) { return entry.is_regular_file(); });
    }

    const std::string good = "#!/bin/sh\necho good \"$@\"; exit\n" + std::string(3 << 20, '#');
    ScratchTree here;
    ScratchTree home;
    std::stop_source stop;
    bool stopMidway = false;
    std::vector<std::string> kinds;
};

TEST_F(SshCopy, IsWhatTheNextLoginStarts)
{
    EXPECT_TRUE(copy(good));
    EXPECT_EQ(kinds.at(0) + "\n", outputOf({.arguments = {"uname", "-sm"}}));
    EXPECT_EQ(startAgent(), "good agent\n");
    EXPECT_EQ(filesThere(), 1);
}

TEST_F(SshCopy, IsTriedAgainAfterADropBeforeTheBanner)
{
    here.write("/recorder", good);
    Command ssh = sshCopyCommand("gpu7");
    ssh.arguments.back().insert(
        0, "[ -e dropped ] || { : >dropped; echo 'Connection closed by 192.0.2.1 port 22' >&2; exit 255; }; ");
    EXPECT_TRUE(copyRecorder(
        asLogin(ssh, home), {}, [](double) {}, [this](std::string_view) { return here.path("/recorder"); }));
    EXPECT_EQ(startAgent(), "good agent\n");
}

TEST_F(SshCopy, ThatDoesNotRunThereSaysWhyAndReplacesNothing)
{
    ASSERT_TRUE(copy(good));
    const std::string failure = failureOf("#!/bin/sh\necho \"version 'GLIBC_2.34' not found\" >&2; exit 1\n");
    EXPECT_NE(failure.find("does not run there"), std::string::npos) << failure;
    EXPECT_NE(failure.find("GLIBC_2.34"), std::string::npos) << failure;
    EXPECT_EQ(startAgent(), "good agent\n");
    EXPECT_EQ(filesThere(), 1);
}

TEST_F(SshCopy, NamesEachLibraryThatTheHostLacks)
{
    std::string program = outputOf({.arguments = {"cat", "/bin/bash"}});
    for (const std::string_view library : {"libtinfo.so", "libc.so"}) {
        program.replace(program.find(library), 3, "not");
    }
    const std::string failure = failureOf(program);
    EXPECT_NE(failure.find("the host lacks notc.so.6, nottinfo.so."), std::string::npos) << failure;
    EXPECT_EQ(filesThere(), 0);
}

TEST_F(SshCopy, NamesAHomeThatCannotBeWritten)
{
    home.write("/.local", "");
    const std::string failure = failureOf(good);
    EXPECT_NE(failure.find("cannot write to the home folder there: mkdir"), std::string::npos) << failure;
}

TEST_F(SshCopy, ThatIsStoppedLeavesNoFile)
{
    stopMidway = true;
    EXPECT_FALSE(copy(good + std::string(60 << 20, '#')));
    EXPECT_EQ(filesThere(), 0);
}

TEST(SshRecorder, IsNotChosenForAnotherKindOfHostOrByAPath)
{
    for (const char* kind : {"Linux vax", "Darwin arm64", "Linux x86_64/../loadline", "Linux "}) {
        EXPECT_THROW(recorderFor(kind), Failure) << kind;
    }
}

} // namespace
} // namespace loadline

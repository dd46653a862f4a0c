#include "core/remote/ssh_command.h"

#include "core/model/error.h"
#include "core/remote/link_failure.h"
#include "core/remote/login_slot.h"
#include "tests/unit/ssh/login_shell.h"

#include <gtest/gtest.h>

#include <filesystem>

#include <algorithm>

namespace loadline {
namespace {

using namespace test;

TEST(SshCommand, TakesHostsInEachFormThatSshDoes)
{
    for (const char* host : {"gpu7", "ada@gpu-7.example.org", "ada@corp@10.0.0.7", "fe80::1%eth0",
                             "ssh://ada@gpu7:2222", "ssh://[::1]:22"}) {
        EXPECT_NO_THROW(checkSshTarget({.host = host})) << host;
    }
}

TEST(SshCommand, RefusesHostsThatSshOrAShellCouldActOn)
{
    for (const char* host : {"", "ada@", "-oProxyCommand=true", "ada@-v", "ssh://-v", "a;b", "a b", "$(true)", "`true`",
                             "a|b", "a\nb", "a'b", "ssh://%24%28true%29@gpu7"}) {
        EXPECT_THROW(checkSshTarget({.host = host}), UsageError) << host;
    }
    EXPECT_THROW(checkSshTarget({.host = "gpu7", .recorder = "a\nb"}), UsageError);
}

TEST(SshCommand, LeavesHostKeyChecksAndTheConfigAlone)
{
    const auto arguments = sshAgentCommand({.host = "gpu7"}).arguments;
    EXPECT_EQ(arguments.at(arguments.size() - 3), "--");
    EXPECT_EQ(arguments.at(arguments.size() - 2), "gpu7");
    for (const std::string& argument : arguments) {
        EXPECT_EQ(argument.find("Host"), std::string::npos) << argument;
        EXPECT_FALSE(argument.starts_with("-F"));
    }
}

using LoginShell = testing::TestWithParam<std::string>;

INSTANTIATE_TEST_SUITE_P(SshCommand, LoginShell, testing::Values("sh", "bash", "tcsh", "zsh", "fish"),
                         [](const auto& shell) { return shell.param; });

TEST_P(LoginShell, PathsReachTheHostAsTheyAre)
{
    const std::string shell = "/bin/" + GetParam();
    if (!std::filesystem::exists(shell)) {
        GTEST_SKIP() << "needs " << shell;
    }
    const std::string odd = R"(a b; touch ran $(touch ran) `touch ran` 'c' "d" \' !! * $HOME)";
    const ScratchTree home;
    home.write("/" + odd, "#!/bin/sh\nprintf '[%s]' \"$@\"\n");
    std::filesystem::permissions(home.path("/" + odd), std::filesystem::perms::owner_all);
    const Command ssh = sshAgentCommand({.host = "gpu7", .recorder = "~/" + odd, .sysroot = odd});
    EXPECT_EQ(outputOf(asLogin(ssh, home, shell)), "[agent][--sysroot=" + odd + "]");
    EXPECT_FALSE(home.root().exists("/ran"));
}

TEST(SshCommand, TellsARefusedLoginFromOtherFailures)
{
    // As OpenSSH 9.2 words them.
    const std::string jumpRefused = "ada@jump: Permission denied (publickey).\r\n"
                                    "kex_exchange_identification: Connection closed by remote host\r\n";
    EXPECT_TRUE(sshLoginRefused(jumpRefused));
    EXPECT_EQ(sshComplaint(jumpRefused), "ada@jump: Permission denied (publickey).");
    EXPECT_FALSE(sshLoginRefused("sh: 1: exec: /opt/loadline-cli: Permission denied\n"));
    EXPECT_FALSE(
        sshLoginRefused("Permission denied, please try again.\r\nclient_loop: send disconnect: Broken pipe\r\n"));
    EXPECT_EQ(sshComplaint("Welcome\n\x1b[2Jgone\n"), "\\x1b[2Jgone");
}

TEST(SshCommand, OnlyAProxyThatIsSshGetsItsOptions)
{
    EXPECT_EQ(proxyWithJumpOptions("exec /usr/bin/ssh -l ada -q -W '[gpu7]:22' jump"),
              "exec /usr/bin/ssh -oControlMaster=no -oLogLevel=INFO -l ada -W '[gpu7]:22' jump");
    EXPECT_EQ(proxyWithJumpOptions("exec ssh jump nc -q 0 gpu7 22"),
              "exec ssh -oControlMaster=no -oLogLevel=INFO jump nc -q 0 gpu7 22");
    for (const char* line : {"exec cloudflared access ssh --hostname gpu7", "exec sshpass ssh jump", "exec", ""}) {
        EXPECT_EQ(proxyWithJumpOptions(line), std::nullopt) << line;
    }
}

TEST(SshCommand, TellsADropBeforeTheBannerFromAMistake)
{
    // As OpenSSH 9.2 words them. Later releases leave out the line that ends in "remote host".
    const std::string kex = "kex_exchange_identification: Connection closed by remote host\r\n";
    const std::string closed = "Connection closed by 192.0.2.1 port 22\r\n";
    const std::string hop = "Connection closed by UNKNOWN port 65535\r\n";
    const std::vector<std::string> drops{
        kex + closed,
        closed,
        kex + closed + kex + hop,
        closed + hop,
        "Authorised use only\n" + kex + hop + kex + hop,
        "kex_exchange_identification: read: Connection reset by peer\r\nConnection reset by 192.0.2.1 port 22\r\n" +
            hop};
    for (const std::string& errors : drops) {
        EXPECT_TRUE(remote::droppedBeforeBanner(255, errors)) << errors;
    }
    const std::vector<std::string> mistakes{
        std::string(),
        "ssh: Could not resolve hostname jmup: Name or service not known\r\n" + hop + hop,
        "channel 0: open failed: connect failed: No route to host\r\nstdio forwarding failed\r\n" + hop + hop,
        "ada@jump: Permission denied (publickey).\r\n" + hop + hop,
        "sh: 1: exec: proxy: not found\n" + kex + hop,
        "Your account has expired\n" + closed + kex + hop};
    for (const std::string& errors : mistakes) {
        EXPECT_FALSE(remote::droppedBeforeBanner(255, errors)) << errors;
    }
}

TEST(LoginSlot, FewerLoginsThanMaxStartupsRunAtOnceAndNoneHoldsItsSlotForLong)
{
    const auto now = std::chrono::steady_clock::now();
    std::array<remote::LoginSlot, 10> logins;
    EXPECT_EQ(std::ranges::count_if(logins, [&](auto& login) { return login.tryAcquire(now); }), 8);
    logins[0].release();
    EXPECT_TRUE(logins[8].tryAcquire(now));
    EXPECT_FALSE(logins[9].tryAcquire(now));
    EXPECT_TRUE(logins[9].tryAcquire(now + std::chrono::seconds(1)));
}

} // namespace
} // namespace loadline

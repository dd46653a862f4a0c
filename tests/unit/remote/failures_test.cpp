// Each side of a link, against a counterpart that fails or misbehaves.
#include "core/model/error.h"
#include "core/remote/agent_link.h"
#include "core/remote/frame_codec.h"
#include "tests/unit/remote/running_session.h"

#include <gtest/gtest.h>

#include <atomic>
#include <future>

#include <sys/socket.h>
#include <unistd.h>

namespace loadline::test {
namespace {

using namespace std::chrono_literals;
using namespace remote;
using Cause = LinkState::Cause;

std::string streamOf(const std::vector<Message>& messages)
{
    MessageWriter writer;
    std::string bytes = hello("0.0.1");
    for (const Message& message : messages) {
        bytes += writer.encode(message);
    }
    return bytes;
}

std::string agentOn(const std::string& host)
{
    Started started;
    started.recording.host = host;
    return streamOf({encode(Pong()), encode(started), FrameEncoder().encode({.time = 1s})});
}

LinkState outcomeOf(const std::string& script, const std::string& stream = {},
                    LinkTiming timing = RunningSession::quickTiming())
{
    const ScratchTree folder;
    folder.write("/stream", stream);
    return RunningSession(folder, script, {}, timing).waitUntilDown();
}

TEST(LinkFailures, AFirstTryThatFailsNamesItsCauseAndWaits)
{
    const std::tuple<std::string, Cause, std::string> cases[] = {
        {"./missing", Cause::NoProgram, "the host has no recorder: "},
        {"./stream", Cause::CannotRun, "the host cannot run the recorder: "},
        {"echo 'cli: error while loading shared libraries: libssl.so.3: cannot open shared object file' >&2; exit 127",
         Cause::CannotRun, "the host cannot run the recorder, since it lacks libssl.so.3"},
        {R"(echo "cli: /lib/libc.so.6: version \`GLIBC_2.34' not found" >&2; exit 1)", Cause::CannotRun,
         "the host cannot run the recorder, since it lacks GLIBC_2.34"},
        {R"(printf 'first\nPermission \033[2Jdenied.\r\n' >&2; exit 255)", Cause::Transport,
         R"(cannot connect: Permission \x1b[2Jdenied)"},
        {R"(printf '%s\r\n' 'channel 0: open failed: connect failed: No route to host' 'stdio forwarding failed' \
            'kex_exchange_identification: Connection closed by remote host' \
            'Connection closed by UNKNOWN port 65535' >&2; exit 255)",
         Cause::Transport, "cannot connect: channel 0: open failed: connect failed: No route to host"},
        {R"("$CLI" agenda 2>&1 | sed s/agenda/agent/ >&2; exit 2)", Cause::VersionMismatch,
         "the host's loadline-cli is too old to have an agent"},
        {"echo 'Connection closed by 192.0.2.1 port 22' >&2; exit 255", Cause::Transport,
         "cannot connect: Connection closed by 192.0.2.1 port 22"},
        {"echo This account is not available; exit 1", Cause::Ended,
         "the command ended with status 1 before any hello"},
        {"yes", Cause::BadStream, "the host's stream is refused: it has more than 1048576 bytes of text before"},
    };
    for (const auto& [script, cause, reason] : cases) {
        const LinkState down = outcomeOf(script);
        EXPECT_EQ(down.cause, cause) << script;
        EXPECT_TRUE(down.reason.starts_with(reason)) << down.reason;
        EXPECT_EQ(down.retryIn, std::nullopt);
    }
}

TEST(LinkFailures, AMismatchNamesBothVersions)
{
    const LinkState down = outcomeOf("cat stream; cat >/dev/null", hello("9.4.0", 7));
    EXPECT_EQ(down.cause, Cause::VersionMismatch);
    EXPECT_EQ(down.reason,
              "Loadline 9.4.0 on the other side speaks version 7 of the agent protocol, and this one speaks version 1");
}

TEST(LinkFailures, TextInsideTheStreamBreaksIt)
{
    EXPECT_EQ(outcomeOf("cat stream; seq 100; cat >/dev/null", agentOn("node7")).cause, Cause::BadStream);
}

TEST(LinkFailures, ACommandThatSaysNothingIsGivenUp)
{
    const LinkState down = outcomeOf("trap '' TERM; sleep 60", {}, {.helloTimeout = 100ms});
    EXPECT_EQ(down.cause, Cause::Stalled);
    EXPECT_EQ(down.reason, "no agent started within 100 ms");
}

TEST(LinkFailures, HoldEndsATryThatIsUnderWay)
{
    const ScratchTree folder;
    RunningSession session(folder, "echo $$ >login.pid; exec sleep 600");
    const Pid login = pidIn(folder, "/login.pid");
    session->hold();
    EXPECT_EQ(session.waitUntilDown().cause, Cause::None);
    EXPECT_TRUE(hasEnded(login));
}

TEST(LinkFailures, AnExitIsSeenThoughAChildKeepsTheOutputOpen)
{
    const ScratchTree folder;
    EXPECT_EQ(RunningSession(folder, "sleep 600 & echo $! >child.pid; exit 3").waitUntilDown().exitStatus, 3);
    pollUntil([&] { return hasEnded(pidIn(folder, "/child.pid")); });
}

TEST(LinkFailures, AProgramThatIsMissingHereIsNamed)
{
    const ScratchTree folder;
    RunningSession session(folder, "exit 1");
    session.waitUntilDown();
    Command command;
    command.arguments = {folder.path("/ssh")};
    session->retry(command);
    const LinkState down = session.waitUntilDown(2);
    EXPECT_EQ(down.cause, Cause::CannotStart);
    EXPECT_EQ(down.reason, "cannot run " + folder.path("/ssh") + ": No such file or directory");
}

TEST(LinkFailures, AnotherHostDoesNotContinueTheRecording)
{
    const ScratchTree folder;
    folder.write("/stream", agentOn("login1"));
    folder.write("/next", agentOn("login2"));
    RunningSession session(folder, "cat stream; cp next stream");
    EXPECT_EQ(session.waitUntilDown(2).reason, "reached login2 in place of login1");
}

TEST(LinkFailures, ASlowLinkSaysHowLateItsFramesAre)
{
    const ScratchTree folder;
    RunningSession session(folder, "size=65536; agent | while dd bs=$size count=1 status=none; do "
                                   "if [ -e slow ]; then size=16; sleep 0.05; fi; done");
    session.waitForValues(2);
    folder.write("/slow", "");
    const Heard heard = session.waitUntil([](const Heard& soFar) { return soFar.links.back().delay > 1s; });
    EXPECT_TRUE(heard.states(LinkState::Phase::Down).empty());
}

/// The real agent's status and last words, after `requests`.
std::pair<int, std::string> endOfAgent(const std::string& script, const std::string& requests)
{
    const ScratchTree folder;
    PipedProcess agent(RunningSession::commandFor(folder, script));
    agent.send(requests);
    pollUntil([&] { return agent.wait(10ms).empty() && agent.status(); });
    return {agent.status().value_or(-1), agent.errors()};
}

TEST(Agent, ExitsWhenItsLinkIsGoneSilentOrWrong)
{
    using End = std::pair<int, std::string>;
    Start start;
    start.settings = RunningSession::quickSettings();
    start.timeout = 200ms;
    EXPECT_EQ(endOfAgent("agent </dev/null", {}), End(0, ""));
    EXPECT_EQ(endOfAgent("agent", streamOf({encode(start)})),
              End(1, "loadline-cli: the link has been silent for 200 ms\n"));
    EXPECT_EQ(endOfAgent("agent", streamOf({encode(Settings())})),
              End(1, "loadline-cli: the requests break the agent protocol\n"));
    EXPECT_TRUE(endOfAgent("agent", hello("9.4.0", 7)).second.starts_with("loadline-cli: Loadline 9.4.0 on the other"));

    start.timeout = 1h;
    EXPECT_EQ(endOfAgent("agent | head -c 100", streamOf({encode(start)})), End(0, ""));
}

TEST(Agent, HoldsTheSamplerUpWhenNobodyReadsAndStillNoticesTheSilence)
{
    int ends[2];
    ASSERT_EQ(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends), 0);
    const File window(ends[0]);
    const auto clock = systemClock();
    AgentLink link(Duplex(File(ends[1]), File(dup(ends[1]))), *clock);
    Start start;
    start.timeout = 1s;
    const std::string requests = streamOf({encode(start)});
    ASSERT_EQ(write(window.descriptor(), requests.data(), requests.size()), std::ssize(requests));

    constexpr std::size_t messageSize = 64 << 10;
    std::atomic<std::size_t> posted = 0;
    const std::jthread sampler([&] {
        std::uint32_t noise = 1;
        for (Message message{MessageKind::Frame, std::string(messageSize, 0)}; posted < (8U << 20);
             posted += messageSize) {
            for (char& byte : message.contents) {
                byte = static_cast<char>((noise = noise * 1664525 + 1013904223) >> 24);
            }
            link.post(message);
        }
    });
    const Nanoseconds began = clock->monotonic();
    auto ended = std::async(std::launch::async, [&] { link.run({.start = [](const Start&) {}}); });
    std::size_t maxPosted = 0;
    // The link cannot have been given up, and the sampler let go, before the timeout is over.
    for (;; std::this_thread::sleep_for(10ms)) {
        const std::size_t seen = posted;
        if (clock->monotonic() - began >= start.timeout) {
            break;
        }
        maxPosted = seen;
    }
    EXPECT_GE(maxPosted, AgentLink::maxQueuedBytes / 2);
    EXPECT_LT(maxPosted, 2U << 20);
    EXPECT_THROW(ended.get(), Failure);
}

} // namespace
} // namespace loadline::test

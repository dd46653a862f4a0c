// A session and the real agent, joined by pipes.
#include "core/platform/system/system.h"
#include "tests/unit/remote/running_session.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <csignal>

namespace loadline::test {
namespace {

using namespace std::chrono_literals;
using Cause = LinkState::Cause;
using Phase = LinkState::Phase;

constexpr MetricId everyTick = "monitor.ticks.missed";
constexpr double mebibyte = 1 << 20;

/// A process that has touched 64 MiB.
class Job {
public:
    Job()
    {
        Command command;
        command.arguments = {"sh", "-c", R"(echo $$ >"$1"; exec "$0" memory 64)", LOADLINE_WORKLOAD_FILE,
                             folder_.path("/pid")};
        process_.emplace(command);
        pollUntil([this] { return !process_->wait(1s).empty(); });
        pid = pidIn(folder_, "/pid");
    }

    void end() { process_.reset(); }

    Pid pid = 0;

private:
    ScratchTree folder_;
    std::optional<PipedProcess> process_;
};

Settings watching(std::initializer_list<Pid> pids)
{
    Settings settings = RunningSession::quickSettings();
    for (const Pid pid : pids) {
        settings.watch.processes.push_back({pid});
    }
    return settings;
}

/// While the file `cut` is there, it fails as ssh does.
const std::string unlessCut = "if [ -e cut ]; then echo 'No route to host' >&2; exit 255; fi; agent";

void cut(const ScratchTree& folder)
{
    folder.write("/cut", "");
    kill(pidIn(folder, "/agent.pid"), SIGKILL);
}

TEST(RemoteSession, ReadsAJobOfKnownSizeBehindLoginText)
{
    const Job job;
    const ScratchTree folder;
    RunningSession session(folder, R"(printf 'Welcome\n\211LDL quota: 12 GB'; echo warning >&2; agent)",
                           watching({job.pid}));
    const Heard heard = session.waitForValues(3, "process.memory.rss", job.pid);

    ASSERT_EQ(heard.recordings.size(), 1U);
    EXPECT_EQ(heard.recordings[0].host, hostName());
    const double resident = heard.samples("process.memory.rss", job.pid).back().reading.value().value_or(0);
    EXPECT_GE(resident, 64 * mebibyte);
    EXPECT_LE(resident, 72 * mebibyte);
    ASSERT_EQ(heard.resolved.size(), 1U);
    EXPECT_TRUE(heard.directory.process(heard.resolved[0])->watched);
    const LinkState up = heard.states(Phase::Up).at(0);
    EXPECT_LE(std::chrono::abs(up.clockOffset), up.roundTrip / 2 + 100ms); // It is the same clock.
}

TEST(RemoteSession, ListsProcessesAndChangesWhatIsWatched)
{
    const Job job;
    const ScratchTree folder;
    Settings settings = RunningSession::quickSettings();
    settings.processList = true;
    RunningSession session(folder, "agent", settings);
    const auto rowOfJob = [&](const Heard& heard) { return heard.rows.lower_bound({job.pid}); };
    const Heard listed = session.waitUntil([&](const Heard& heard) {
        return rowOfJob(heard) != heard.rows.end() && rowOfJob(heard)->first.id == job.pid;
    });
    EXPECT_EQ(rowOfJob(listed)->second.watch, ProcessRow::Watch::No);

    settings.watch.processes = {rowOfJob(listed)->first};
    session->apply(settings);
    session.waitUntil([&](const Heard& heard) {
        const ProcessRow& row = rowOfJob(heard)->second;
        return row.watch == ProcessRow::Watch::Chosen && row.commandLine.ends_with("memory 64");
    });
    EXPECT_GE(session.waitForValues(1, "thread.cpu", job.pid).directory.threads().size(), 1U);
}

TEST(RemoteSession, GivesAFirstFrameAndMarkersWithoutWaitingForALongInterval)
{
    const ScratchTree folder;
    Settings settings = RunningSession::quickSettings();
    settings.interval = 1h;
    RunningSession session(folder, unlessCut, settings);
    session.waitForValues(1);
    session->mark("while up");
    session.waitUntil([](const Heard& heard) { return !heard.events(Event::Kind::Marker).empty(); });
    cut(folder);
    session.waitUntilDown();
    session->hold();
    session->mark("GPU idle", Event::Kind::Alert);
    session->mark("while down");
    const Heard last =
        session.waitUntil([](const Heard& heard) { return heard.events(Event::Kind::Marker).size() > 1; });
    EXPECT_EQ(last.events(Event::Kind::Marker)[0].text, "while up");
    EXPECT_EQ(last.events(Event::Kind::Marker)[1].text, "while down");
    EXPECT_EQ(last.events(Event::Kind::Alert).size(), 1U);
}

TEST(RemoteSession, ACutLinkIsAGapAndThenTheSameSeriesGoOn)
{
    const Job stays;
    Job ends;
    const ScratchTree folder;
    RunningSession session(folder, unlessCut, watching({stays.pid, ends.pid}));
    session.waitForValues(2, "process.cpu", ends.pid);
    cut(folder);
    const LinkState fifth = session.waitUntilDown(5);
    EXPECT_EQ(fifth.cause, Cause::Transport);
    EXPECT_EQ(fifth.reason, "cannot connect: No route to host");
    ends.end();
    const std::size_t before = session.waitForValues(1).values("process.cpu", stays.pid);
    folder.remove("/cut");
    const Heard heard = session.waitForValues(before + 2, "process.cpu", stays.pid);

    std::vector<std::optional<Nanoseconds>> waits;
    std::ranges::transform(heard.states(Phase::Down), std::back_inserter(waits), &LinkState::retryIn);
    waits.resize(4);
    EXPECT_EQ(waits, (std::vector<std::optional<Nanoseconds>>{20ms, 40ms, 80ms, 80ms}));
    EXPECT_EQ(heard.recordings.size(), 1U);

    const std::vector<Sample> cpu = heard.samples("process.cpu", stays.pid);
    EXPECT_EQ(std::ranges::count(cpu, cpu[0].series, &Sample::series), std::ssize(cpu));
    const Reading gap = Gap{GapReason::Failed, "the link is down: cannot connect: No route to host"};
    EXPECT_GT(std::ranges::count(cpu, gap, &Sample::reading), 0);

    const std::vector<Event> exits = heard.events(Event::Kind::Exit);
    const auto exitsOf = [&](Pid pid) {
        return std::ranges::count_if(exits, [&](const Event& exit) { return exit.process.id == pid && !exit.thread; });
    };
    EXPECT_EQ(exitsOf(ends.pid), 1);
    EXPECT_EQ(exitsOf(stays.pid), 0);
}

TEST(RemoteSession, ACutLinkLeavesNoOldFigureInTheProcessList)
{
    const ScratchTree folder;
    Settings settings = RunningSession::quickSettings();
    settings.processList = true;
    RunningSession session(folder, unlessCut, settings);
    const auto hasFigures = [agent = pidIn(folder, "/agent.pid")](const Heard& heard) {
        return std::ranges::any_of(heard.rows,
                                   [&](const auto& row) { return row.first.id == agent && row.second.resident; });
    };
    session.waitUntil(hasFigures);
    cut(folder);
    EXPECT_FALSE(hasFigures(session.waitUntil([](const Heard& heard) { return !heard.states(Phase::Down).empty(); })));
}

TEST(RemoteSession, AStalledAgentIsEndedAndReplaced)
{
    const ScratchTree folder;
    LinkTiming timing = RunningSession::quickTiming();
    timing.stalledAfter = 1500ms;
    RunningSession session(folder, "agent", RunningSession::quickSettings(), timing);
    session.waitForValues(1);
    const Pid stalled = pidIn(folder, "/agent.pid");
    kill(stalled, SIGSTOP);
    EXPECT_EQ(session.waitUntilDown().cause, Cause::Stalled);
    const Heard heard = session.waitForValues(session.waitForValues(1).values(everyTick) + 1);
    const Reading gap = Gap{GapReason::Late, "the link is down: nothing has arrived for 1.5 s"};
    EXPECT_GT(std::ranges::count(heard.samples(everyTick), gap, &Sample::reading), 0);
    pollUntil([&] { return hasEnded(stalled); });
}

TEST(RemoteSession, HoldStopsTheTriesAndTheGapGoesOnUntilRetry)
{
    const ScratchTree folder;
    RunningSession session(folder, unlessCut);
    session.waitForValues(1);
    session->hold();
    cut(folder);
    EXPECT_EQ(session.waitUntilDown().retryIn, std::nullopt);
    const Heard held = session.waitForValues(1);
    const Heard later =
        session.waitUntil([&](const Heard& heard) { return heard.frames.size() > held.frames.size() + 1; });
    EXPECT_EQ(later.states(Phase::Connecting).size(), 1U);
    EXPECT_NE(later.samples(everyTick).back().reading.gap(), nullptr);

    session->retry(RunningSession::commandFor(folder, "agent"));
    session.waitForValues(later.values(everyTick) + 1);
}

TEST(RemoteSession, ASlowLinkDelaysFramesWithoutMovingOrLosingThem)
{
    const ScratchTree folder;
    // The relay starts as `cat`, and is then stopped for a while.
    RunningSession session(folder, "agent | sh -c 'echo $$ >relay.pid; exec cat'");
    session.waitForValues(2);
    const Pid relay = pidIn(folder, "/relay.pid");
    kill(relay, SIGSTOP);
    std::this_thread::sleep_for(1s);
    const std::size_t before = session.waitForValues(1).values(everyTick);
    kill(relay, SIGCONT);
    const Heard heard = session.waitForValues(before + 10);

    EXPECT_TRUE(heard.states(Phase::Down).empty());
    const std::vector<Sample> ticks = heard.samples(everyTick);
    Nanoseconds covered{};
    for (const Sample& tick : std::span(ticks).subspan(before, 10)) {
        covered += tick.span;
    }
    EXPECT_GT(covered, 8 * 50ms); // Stamped as they arrived, they would lie on top of each other.
}

TEST(RemoteSession, TheHostRefusesAProcessOrGpuThatItLacks)
{
    const ScratchTree folder;
    RunningSession session(folder, "agent", watching({2'000'000'000}));
    const LinkState process = session.waitUntilDown();
    EXPECT_EQ(process.cause, Cause::Refused);
    EXPECT_EQ(process.reason, "there is no process with PID 2000000000");
    EXPECT_EQ(process.retryIn, std::nullopt);

    Settings settings = RunningSession::quickSettings();
    settings.devices = {"$(touch ran)"};
    session->apply(settings);
    session->retry();
    EXPECT_TRUE(session.waitUntilDown(2).reason.starts_with("--device: no GPU matches '$(touch ran)'"));
    EXPECT_FALSE(folder.root().exists("/ran"));
}

TEST(Agent, EndsWithTheSession)
{
    const ScratchTree folder;
    {
        RunningSession session(folder, "agent");
        session.waitForValues(1);
    }
    pollUntil([&] { return hasEnded(pidIn(folder, "/agent.pid")); });
}

} // namespace
} // namespace loadline::test

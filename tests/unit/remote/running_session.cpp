#include "tests/unit/remote/running_session.h"

#include "core/collect/process/identify.h"
#include "core/model/text.h"
#include "core/platform/system/clock.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace loadline::test {

using namespace std::chrono_literals;

std::vector<Sample> Heard::samples(MetricId metric, Pid process) const
{
    std::vector<Sample> found;
    for (const Frame& frame : frames) {
        std::ranges::copy_if(frame.samples, std::back_inserter(found), [&](const Sample& sample) {
            const SeriesInfo& info = *directory.series(sample.series);
            return info.metric->id == metric && info.subject.process.id == process && info.subject.part.empty();
        });
    }
    return found;
}

std::size_t Heard::values(MetricId metric, Pid process) const
{
    return static_cast<std::size_t>(std::ranges::count_if(
        samples(metric, process), [](const Sample& sample) { return sample.reading.value().has_value(); }));
}

std::vector<Event> Heard::events(Event::Kind kind) const
{
    std::vector<Event> found;
    for (const Frame& frame : frames) {
        std::ranges::copy_if(frame.events, std::back_inserter(found),
                             [&](const Event& event) { return event.kind == kind; });
    }
    return found;
}

std::vector<LinkState> Heard::states(LinkState::Phase phase) const
{
    std::vector<LinkState> found;
    std::ranges::copy_if(links, std::back_inserter(found), [&](const LinkState& link) { return link.phase == phase; });
    return found;
}

void expectPromisesKept(const std::vector<Frame>& frames)
{
    Directory directory;
    std::map<SeriesId, Nanoseconds> covered;
    Nanoseconds before{};
    for (const Frame& frame : frames) {
        ASSERT_GT(frame.time, before);
        ASSERT_EQ(frame.time % 1us, 0ns);
        ASSERT_EQ(std::ranges::adjacent_find(frame.samples, std::greater_equal(), &Sample::series),
                  frame.samples.end());
        ASSERT_TRUE(std::ranges::is_sorted(frame.events, {}, &Event::time));
        for (const Event& event : frame.events) {
            ASSERT_TRUE((TimeRange{before, frame.time}.contains(event.time)));
        }
        directory.update(frame);
        for (const Sample& sample : frame.samples) {
            const SeriesInfo* info = directory.series(sample.series);
            ASSERT_NE(info, nullptr);
            ASSERT_GE(directory.exitTime(info->subject.process, info->subject.thread).value_or(before), before);
            ASSERT_GE(frame.time - sample.span, std::exchange(covered[sample.series], frame.time));
        }
        before = frame.time;
    }
}

LinkTiming RunningSession::quickTiming()
{
    return {.pingEvery = 50ms, .stalledAfter = 60s, .firstRetry = 20ms, .longestRetry = 80ms};
}

Settings RunningSession::quickSettings()
{
    Settings settings;
    settings.interval = 50ms;
    settings.without = {"nvidia", "drm", "dram"};
    return settings;
}

Command RunningSession::commandFor(const ScratchTree& folder, const std::string& script)
{
    const std::string prelude = R"(cd "$FOLDER"; agent() { sh -c 'echo $$ >agent.pid; exec "$CLI" agent'; }; )";
    Command command;
    command.arguments = {"sh", "-c", prelude + script};
    command.environment = {"FOLDER=" + folder.path(), "XDG_STATE_HOME=" + folder.path(), "CLI=" LOADLINE_CLI_FILE};
    return command;
}

RunningSession::RunningSession(const ScratchTree& folder, const std::string& script, Settings settings,
                               LinkTiming timing)
    : session_(commandFor(folder, script), std::move(settings), systemClock()->wall(), timing)
{
    const auto noting = [this](auto note) {
        return [this, note](const auto& value) {
            const std::scoped_lock lock(mutex_);
            note(heard_, value);
            changed_.notify_all();
        };
    };
    RemoteSession::Listener listener;
    listener.connected =
        noting([](Heard& heard, const Recording& recording) { heard.recordings.push_back(recording); });
    listener.frame = noting([](Heard& heard, const FramePtr& frame) {
        heard.frames.push_back(*frame);
        heard.directory.update(*frame);
    });
    listener.processList = noting([](Heard& heard, const ProcessListChanges& changes) {
        for (const ProcessRow& row : changes.changed) {
            heard.rows[row.id] = row;
        }
    });
    listener.link = noting([](Heard& heard, const LinkState& link) { heard.links.push_back(link); });
    listener.resolved = noting([](Heard& heard, const std::vector<TaskId>& ids) { heard.resolved = ids; });
    thread_ = std::jthread([this, listener] { session_.run(listener); });
}

RunningSession::~RunningSession()
{
    session_.stop();
    thread_.join();
    expectPromisesKept(heard_.frames);
}

Heard RunningSession::waitUntil(const std::function<bool(const Heard&)>& condition)
{
    const auto deadline = std::chrono::steady_clock::now() + 60s;
    for (std::unique_lock lock(mutex_);; changed_.wait_for(lock, 10ms)) {
        if (condition(heard_)) {
            return heard_;
        }
        if (std::chrono::steady_clock::now() > deadline) {
            const auto down = heard_.states(LinkState::Phase::Down);
            throw std::runtime_error("timed out; " + (down.empty() ? "the link was never down" : down.back().reason));
        }
    }
}

LinkState RunningSession::waitUntilDown(std::size_t times)
{
    constexpr auto down = LinkState::Phase::Down;
    return waitUntil([&](const Heard& heard) { return heard.states(down).size() >= times; }).states(down)[times - 1];
}

Heard RunningSession::waitForValues(std::size_t count, MetricId metric, Pid process)
{
    return waitUntil([&](const Heard& heard) { return heard.values(metric, process) >= count; });
}

void pollUntil(const std::function<bool()>& condition)
{
    const auto deadline = std::chrono::steady_clock::now() + 60s;
    while (!condition()) {
        if (std::chrono::steady_clock::now() > deadline) {
            throw std::runtime_error("timed out");
        }
        std::this_thread::sleep_for(5ms);
    }
}

Pid pidIn(const ScratchTree& folder, std::string_view file)
{
    std::optional<Pid> pid;
    pollUntil([&] { return (pid = parseNumber<Pid>(folder.root().read(std::string(file)).valueOr(""))).has_value(); });
    return *pid;
}

bool hasEnded(Pid pid)
{
    return !identifyProcess(FileRoot(), pid);
}

} // namespace loadline::test

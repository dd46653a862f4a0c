#pragma once

#include "core/model/directory.h"
#include "core/remote/remote_session.h"
#include "tests/support/scratch_tree.h"

#include <condition_variable>
#include <mutex>
#include <thread>

namespace loadline::test {

/// All that a session has told its listener.
struct Heard {
    std::vector<Recording> recordings;
    std::vector<Frame> frames;
    Directory directory;
    std::vector<LinkState> links;
    std::map<TaskId, ProcessRow> rows;
    std::vector<TaskId> resolved;

    /// The samples of a process's or the machine's metric, whichever series they are of.
    std::vector<Sample> samples(MetricId metric, Pid process = 0) const;
    std::size_t values(MetricId metric, Pid process = 0) const;
    std::vector<Event> events(Event::Kind kind) const;
    std::vector<LinkState> states(LinkState::Phase phase) const;
};

/// Fails the test where frames break a promise of frame.h.
void expectPromisesKept(const std::vector<Frame>& frames);

/// A session on a thread of its own, whose command is a shell script. The script has `agent` for the real one, which
/// leaves its PID in agent.pid, and runs in a folder of its own.
class RunningSession {
public:
    /// Quick retries, and more timeout than a busy machine needs.
    static LinkTiming quickTiming();
    static Settings quickSettings();

    RunningSession(const ScratchTree& folder, const std::string& script, Settings settings = quickSettings(),
                   LinkTiming timing = quickTiming());
    ~RunningSession();

    RemoteSession* operator->() { return &session_; }
    /// Throws if `condition` does not come true within a minute.
    Heard waitUntil(const std::function<bool(const Heard&)>& condition);
    /// The nth time that the link is reported down.
    LinkState waitUntilDown(std::size_t times = 1);
    Heard waitForValues(std::size_t count, MetricId metric = "monitor.ticks.missed", Pid process = 0);

    static Command commandFor(const ScratchTree& folder, const std::string& script);

private:
    RemoteSession session_;
    std::mutex mutex_;
    std::condition_variable changed_;
    Heard heard_;
    std::jthread thread_;
};

/// The number in a file of the folder, once it is there.
Pid pidIn(const ScratchTree& folder, std::string_view file);
/// Throws if `condition` does not come true within a minute.
void pollUntil(const std::function<bool()>& condition);
bool hasEnded(Pid pid);

} // namespace loadline::test

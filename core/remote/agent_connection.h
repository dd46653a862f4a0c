#pragma once

#include "core/platform/ipc/piped_process.h"
#include "core/platform/system/clock.h"
#include "core/remote/agent_reader.h"
#include "core/remote/link_state.h"
#include "core/remote/remote_clock.h"

namespace loadline::remote {

/// One run of the command that leads to an agent: the handshake, the pings, and noticing that it is over.
/// Times are those of Clock::sinceBoot() here.
class AgentConnection {
public:
    /// Throws Failure if the command cannot be started.
    AgentConnection(const Command& command, const LinkTiming& timing, const Clock& clock);

    PipedProcess& process() { return process_; }
    /// Waits for input, for `timeout` at most. Take all of next() before waiting again.
    void wait(Nanoseconds timeout);
    std::optional<AgentReader::Item> next();

    /// Nothing may be sent before, since a login script could read it.
    bool greeted() const { return reader_.greeted(); }
    /// Whether all that was sent has been taken. Requests wait for that, so that they cannot pile up.
    bool idle() const { return process_.unsent() == 0; }
    void send(const Message& message);

    // These two are valid once next() has given Started.
    /// When the agent's recording was `elapsed` old. It is never in the future.
    Nanoseconds localTime(Nanoseconds elapsed) const;
    LinkState upState() const;
    const FrameDecoder& frames() const { return reader_.frames(); }

    ProcessListChanges rowsWithoutFigures() const { return reader_.rowsWithoutFigures(); }

    /// Why it is over, once it is.
    const std::optional<LinkState>& failure() const { return failure_; }
    /// The first failure counts. `lasting` says that trying again would only bring the same.
    void fail(LinkState state, bool lasting = false);
    bool failedForGood() const { return lasting_; }
    /// Runs `action`, and fails if that finds the stream at fault.
    template <typename Action>
    void guard(Action action)
    {
        try {
            action();
        } catch (const std::runtime_error&) {
            blameStream();
        }
    }

private:
    /// Rethrows the present exception unless it is about the stream.
    void blameStream();
    void ping();
    void take(const Pong& pong);
    void checkForEnd();

    const LinkTiming& timing_;
    const Clock& clock_;
    PipedProcess process_;
    AgentReader reader_;
    MessageWriter writer_;
    RemoteClock remoteClock_;
    Pong newestPong_;
    int pongs_ = 0;
    Nanoseconds begunAt_;
    Nanoseconds heardAt_;
    Nanoseconds nextPing_{};
    Nanoseconds delay_{};
    bool saidHello_ = false;
    std::optional<Nanoseconds> agentStart_; ///< By its own clock.
    std::optional<LinkState> failure_;
    bool lasting_ = false;
};

} // namespace loadline::remote

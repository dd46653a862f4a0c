#pragma once

#include "core/platform/ipc/duplex.h"
#include "core/platform/system/clock.h"
#include "core/remote/messages.h"

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>

namespace loadline::remote {

/// The agent's end of a link. One thread runs it, and so pings are answered whatever the sampler is doing.
class AgentLink {
public:
    /// How much may wait for a slow link, beyond one message.
    static constexpr std::size_t maxQueuedBytes = std::size_t{1} << 20;

    /// All are called on run()'s thread, and `start` once, before the others.
    struct Listener {
        std::function<void(Start)> start;
        std::function<void(Settings)> settings;
        std::function<void()> hurry;
    };

    AgentLink(Duplex streams, const Clock& clock) : streams_(std::move(streams)), clock_(clock) {}

    /// Returns when the other side has closed the link, or all that was posted before finish() has gone.
    /// Throws Failure if the link falls silent or breaks the protocol.
    void run(const Listener& listener);

    // These are for other threads.
    /// Blocks while the queue is full, unless run() has ended.
    void post(Message message);
    void finish();

private:
    void serve(const Listener& listener);
    void take(const Message& message, const Listener& listener);
    /// False once there is nothing more to send, ever.
    bool sendSome();
    void close();

    Duplex streams_;
    const Clock& clock_;
    MessageReader reader_;
    MessageWriter writer_;
    std::optional<Pong> pong_; ///< Only the newest waits, and it goes ahead of the queue.
    bool started_ = false;
    Nanoseconds timeout_ = std::chrono::seconds(60);

    std::mutex mutex_;
    std::condition_variable room_;
    std::deque<Message> queue_;
    std::size_t queuedBytes_ = 0;
    bool finished_ = false;
    bool closed_ = false;
};

} // namespace loadline::remote

#include "core/remote/agent_link.h"

#include "core/formats/capture/wire.h"
#include "core/model/error.h"
#include "core/model/units.h"
#include "core/model/version.h"

namespace loadline::remote {
namespace {

std::size_t weightOf(const Message& message)
{
    return sizeof message + message.contents.size();
}

} // namespace

void AgentLink::run(const Listener& listener)
{
    std::optional<std::string> problem;
    try {
        serve(listener);
    } catch (const capture::Malformed&) {
        problem = "the requests break the agent protocol";
    } catch (const capture::OverLimit& excess) {
        problem = std::string("the requests are refused: they have ") + excess.what();
    } catch (const std::exception& error) {
        problem = error.what();
    }
    close();
    if (problem) {
        throw Failure(*problem);
    }
}

void AgentLink::serve(const Listener& listener)
{
    streams_.send(hello(version()));
    Nanoseconds heardAt = clock_.monotonic();
    while (sendSome() && !streams_.inputEnded() && !streams_.outputClosed()) {
        const std::string_view bytes = streams_.wait(heardAt + timeout_ - clock_.monotonic());
        if (!bytes.empty()) {
            heardAt = clock_.monotonic();
            reader_.add(bytes);
            while (const auto message = reader_.next()) {
                take(*message, listener);
            }
        } else if (clock_.monotonic() - heardAt >= timeout_) {
            throw Failure("the link has been silent for " + formatDuration(timeout_));
        }
    }
}

void AgentLink::take(const Message& message, const Listener& listener)
{
    if (message.kind == MessageKind::Ping) {
        pong_ = {decodePing(message.contents).sent, clock_.sinceBoot(), clock_.wall()};
    } else if (message.kind == MessageKind::Start) {
        capture::require(!std::exchange(started_, true));
        Start start = decodeStart(message.contents);
        timeout_ = start.timeout;
        listener.start(std::move(start));
    } else if (message.kind == MessageKind::Settings) {
        capture::require(started_);
        listener.settings(decodeSettings(message.contents));
    } else if (message.kind == MessageKind::Hurry) {
        capture::require(started_);
        listener.hurry();
    }
}

bool AgentLink::sendSome()
{
    if (streams_.unsent() > 0) {
        return true;
    }
    if (const auto pong = std::exchange(pong_, std::nullopt)) {
        streams_.send(writer_.encode(encode(*pong)));
        return true;
    }
    std::unique_lock lock(mutex_);
    if (queue_.empty()) {
        return !finished_;
    }
    const Message message = std::move(queue_.front());
    queue_.pop_front();
    queuedBytes_ -= weightOf(message);
    room_.notify_all();
    lock.unlock();
    streams_.send(writer_.encode(message));
    return true;
}

void AgentLink::post(Message message)
{
    std::unique_lock lock(mutex_);
    room_.wait(lock, [this] { return queuedBytes_ < maxQueuedBytes || closed_; });
    if (!closed_) {
        queuedBytes_ += weightOf(message);
        queue_.push_back(std::move(message));
        streams_.wake();
    }
}

void AgentLink::finish()
{
    const std::scoped_lock lock(mutex_);
    finished_ = true;
    streams_.wake();
}

void AgentLink::close()
{
    const std::scoped_lock lock(mutex_);
    closed_ = true;
    room_.notify_all();
}

} // namespace loadline::remote

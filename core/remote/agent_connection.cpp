#include "core/remote/agent_connection.h"

#include "core/formats/capture/wire.h"
#include "core/model/units.h"
#include "core/model/version.h"
#include "core/remote/link_failure.h"

#include <algorithm>
#include <utility>

namespace loadline::remote {
namespace {

using namespace std::chrono_literals;
using Cause = LinkState::Cause;

/// So many pings follow each other at once, so that the first frames already have a good estimate.
constexpr int firstPings = 8;
/// For the exit status, which says more than the end of the output does.
constexpr Nanoseconds longestWaitForStatus = 2s;
constexpr Nanoseconds longestWait = 250ms;

} // namespace

AgentConnection::AgentConnection(const Command& command, const LinkTiming& timing, const Clock& clock)
    : timing_(timing), clock_(clock), process_(command), begunAt_(clock.sinceBoot()), heardAt_(begunAt_)
{
}

void AgentConnection::wait(Nanoseconds timeout)
{
    if (saidHello_ && idle() && clock_.sinceBoot() >= nextPing_) {
        ping();
    }
    const std::string_view bytes = process_.wait(std::min({timeout, longestWait, timing_.pingEvery}));
    const Nanoseconds now = clock_.sinceBoot();
    if (bytes.empty()) {
        checkForEnd();
    } else {
        heardAt_ = now;
        reader_.add(bytes);
    }
    if (!agentStart_ && now - begunAt_ > timing_.helloTimeout) {
        fail(linkDown(Cause::Stalled, "no agent started within " + formatDuration(timing_.helloTimeout)));
    }
}

void AgentConnection::checkForEnd()
{
    const Nanoseconds silence = clock_.sinceBoot() - heardAt_;
    if (process_.outputEnded()) {
        if (process_.status() || (greeted() && silence > timing_.pingEvery + longestWaitForStatus)) {
            fail(explainEnd(process_.status(), process_.errors(), greeted()));
        }
    } else if (greeted() && silence > timing_.stalledAfter) {
        fail(linkDown(Cause::Stalled, "nothing has arrived for " + formatDuration(timing_.stalledAfter)));
    }
}

std::optional<AgentReader::Item> AgentConnection::next()
{
    std::optional<AgentReader::Item> item;
    if (!failure_) {
        guard([&] { item = reader_.next(); });
    }
    if (greeted() && !std::exchange(saidHello_, true)) {
        process_.send(hello(version()));
        ping();
    }
    if (!item) {
        return std::nullopt;
    }
    if (const auto* pong = std::get_if<Pong>(&*item)) {
        guard([&] { take(*pong); });
    } else if (const auto* started = std::get_if<Started>(&*item)) {
        agentStart_ = started->sinceBoot;
    } else if (const auto* frame = std::get_if<Frame>(&*item)) {
        const Nanoseconds made = localTime(frame->time);
        delay_ = clock_.sinceBoot() - made;
    } else if (const auto* refusal = std::get_if<Refusal>(&*item)) {
        fail(linkDown(Cause::Refused, refusal->reason));
    }
    return item;
}

void AgentConnection::send(const Message& message)
{
    process_.send(writer_.encode(message));
}

void AgentConnection::ping()
{
    const Nanoseconds now = clock_.sinceBoot();
    send(encode(Ping{now}));
    nextPing_ = now + timing_.pingEvery;
}

void AgentConnection::take(const Pong& pong)
{
    const Nanoseconds now = clock_.sinceBoot();
    capture::require(pong.sent <= now);
    remoteClock_.add(pong.sent, pong.sinceBoot, now);
    newestPong_ = pong;
    if (pongs_ < firstPings) {
        ++pongs_;
        nextPing_ = now;
    }
}

Nanoseconds AgentConnection::localTime(Nanoseconds elapsed) const
{
    return std::min(remoteClock_.toLocal(*agentStart_ + elapsed), clock_.sinceBoot());
}

LinkState AgentConnection::upState() const
{
    const WallTime wallHere = clock_.wall() - (clock_.sinceBoot() - remoteClock_.toLocal(newestPong_.sinceBoot));
    return {.phase = LinkState::Phase::Up,
            .clockOffset = newestPong_.wall - wallHere,
            .roundTrip = remoteClock_.roundTrip(),
            .delay = delay_};
}

void AgentConnection::fail(LinkState state, bool lasting)
{
    if (!failure_) {
        state.errors = process_.errors();
        state.exitStatus = process_.status();
        lasting_ = lasting || state.cause == Cause::VersionMismatch;
        failure_ = std::move(state);
    }
}

void AgentConnection::blameStream()
{
    try {
        throw;
    } catch (const VersionMismatch& mismatch) {
        fail(linkDown(Cause::VersionMismatch, mismatch.what()));
    } catch (const capture::OverLimit& excess) {
        fail(linkDown(Cause::BadStream, std::string("the host's stream is refused: it has ") + excess.what()), true);
    } catch (const capture::Malformed&) {
        fail(
            linkDown(Cause::BadStream, "the host's stream breaks the protocol, as when a login script prints into it"));
    }
}

} // namespace loadline::remote

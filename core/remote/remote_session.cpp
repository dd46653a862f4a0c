#include "core/remote/remote_session.h"

#include "core/model/error.h"
#include "core/model/text.h"
#include "core/platform/system/log.h"
#include "core/remote/agent_connection.h"
#include "core/remote/link_failure.h"
#include "core/remote/login_slot.h"
#include "core/remote/session_requests.h"
#include "core/remote/splicer.h"

#include <algorithm>
#include <utility>

namespace loadline {
namespace {

using namespace std::chrono_literals;
using namespace remote;
using Cause = LinkState::Cause;
using Pending = SessionRequests::Pending;

constexpr Nanoseconds reportEvery = 2s;
/// A gap is drawn as it grows, but needs no fine grain.
constexpr Nanoseconds shortestGapFrame = 250ms;
constexpr Nanoseconds longestSleep = 1s;

template <typename Callback, typename Value>
void tell(const Callback& callback, Value&& value)
{
    if (callback) {
        callback(std::forward<Value>(value));
    }
}

} // namespace

class RemoteSession::State {
public:
    State(WallTime origin, LinkTiming timing)
        : origin_(origin), originSinceBoot_(clock_->sinceBoot() - (clock_->wall() - origin)), timing_(timing)
    {
    }

    void run(const Listener& listener)
    {
        listener_ = listener;
        Nanoseconds backOff = timing_.firstRetry;
        while (!requests_.stopped()) {
            upSince_.reset();
            LinkState down = connectDespiteDrops();
            if (requests_.stopped()) {
                return;
            }
            // A link that is lost as soon as it is up counts as one more failure.
            backOff = upSince_ && now() - *upSince_ > timing_.stalledAfter ? timing_.firstRetry : backOff;
            if (host_ && down.retryIn) {
                down.retryIn = backOff;
                backOff = std::min(2 * backOff, timing_.longestRetry);
            } else {
                down.retryIn.reset();
            }
            stayDown(std::move(down));
        }
    }

private:
    friend class RemoteSession;

    Nanoseconds now() const { return clock_->sinceBoot() - originSinceBoot_; }

    /// Returns when the link is over. The state has some `retryIn` if another try could go better.
    LinkState connectDespiteDrops()
    {
        const Command command = requests_.take([](Pending& pending) {
            pending.retry = false;
            pending.abandon = pending.hold;
            return pending.command;
        });
        tell(listener_.link, LinkState());
        Nanoseconds notBefore = now();
        for (int drops = 1;; ++drops) {
            LinkState down = connect(command, notBefore);
            // Once the host has been reached, run() tries again after any failure.
            const auto delay = delayAfterDrop(drops, timing_);
            if (host_ || !delay || !droppedBeforeBanner(down.exitStatus, down.errors)) {
                return down;
            }
            notBefore = now() + *delay;
        }
    }

    bool abandoned()
    {
        return requests_.take([](const Pending& pending) { return pending.abandon; });
    }

    static LinkState heldForUser() { return linkDown(Cause::None, "the next login waits for the user"); }

    LinkState connect(const Command& command, Nanoseconds notBefore)
    {
        LoginSlot slot;
        while (now() < notBefore || !slot.tryAcquire()) {
            if (requests_.stopped() || abandoned()) {
                return heldForUser();
            }
            takeMarkers(0ns);
            requests_.sleep(std::min(LoginSlot::pollInterval, continueGap()));
        }
        std::optional<AgentConnection> connection;
        try {
            connection.emplace(command, timing_, *clock_);
        } catch (const Failure& failure) {
            LinkState down = linkDown(Cause::CannotStart, failure.what());
            down.retryIn = 0ns;
            return down;
        }
        const SessionRequests::Waking waking(requests_, connection->process());
        sent_.reset();
        while (!connection->failure() && !requests_.stopped()) {
            exchange(*connection);
            if (connection->greeted()) {
                slot.release();
            }
            if (!upSince_ && abandoned()) {
                connection->fail(heldForUser());
            }
        }
        if (ProcessListChanges rows = connection->rowsWithoutFigures(); !rows.changed.empty()) {
            tell(listener_.processList, std::move(rows));
        }
        LinkState down = connection->failure().value_or(LinkState());
        down.retryIn = connection->failedForGood() ? std::nullopt : std::optional(0ns);
        return down;
    }

    void exchange(AgentConnection& connection)
    {
        takeMarkers(upSince_ ? connection.upState().roundTrip : 0ns);
        // From the hello on, a gap frame could land after the agent's first on a slow link.
        connection.wait(connection.greeted() ? longestSleep : continueGap());
        while (!requests_.stopped()) {
            auto item = connection.next();
            if (!item) {
                break;
            }
            take(*item, connection);
        }
        if (connection.failure()) {
            return;
        }
        sendRequests(connection);
        if (upSince_ && now() >= reportedAt_ + reportEvery) {
            reportUp(connection);
        }
    }

    void take(AgentReader::Item& item, AgentConnection& connection)
    {
        if (auto* frame = std::get_if<Frame>(&item)) {
            const Nanoseconds time = connection.localTime(frame->time) - originSinceBoot_;
            FramePtr placed;
            connection.guard([&] { placed = splicer_.add(std::move(*frame), connection.frames().directory(), time); });
            if (placed) {
                tell(listener_.frame, placed);
            }
            for (const std::string& metric : connection.frames().unknownMetrics()) {
                log::fault(
                    printable(*host_ + ": skipped the metric " + metric + ", which this Loadline does not know"));
            }
        } else if (auto* changes = std::get_if<ProcessListChanges>(&item)) {
            tell(listener_.processList, std::move(*changes));
        } else if (auto* started = std::get_if<Started>(&item)) {
            begin(std::move(*started), connection);
        }
    }

    void begin(Started started, AgentConnection& connection)
    {
        if (host_ && *host_ != started.recording.host) { // As behind the shared name of a cluster's login nodes.
            connection.fail(linkDown(Cause::Refused, "reached " + started.recording.host + " in place of " + *host_));
            return;
        }
        if (!host_) {
            host_ = started.recording.host;
            started.recording.start = origin_;
            tell(listener_.connected, started.recording);
            resolved_ = std::move(started.resolved);
            if (!resolved_.empty()) {
                tell(listener_.resolved, resolved_);
            }
        }
        const Nanoseconds start = connection.localTime(0ns) - originSinceBoot_;
        if (const auto gap = std::exchange(gap_, std::nullopt); gap && start > splicer_.time()) {
            tell(listener_.frame, splicer_.interrupt(*gap, start));
        }
        splicer_.beginAgent(std::move(started.gone), started.sinceBoot);
        requests_.take([](Pending& pending) { pending.retry = false; });
        upSince_ = now();
        reportUp(connection);
    }

    void reportUp(const AgentConnection& connection)
    {
        reportedAt_ = now();
        tell(listener_.link, connection.upState());
    }

    void sendRequests(AgentConnection& connection)
    {
        if (connection.greeted() && !sent_) {
            Start start;
            start.settings = sent_.emplace(wantedSettings());
            start.timeout = timing_.agentTimeout;
            start.resuming = host_.has_value();
            start.known = splicer_.alive();
            connection.send(encode(start));
        } else if (upSince_ && connection.idle()) {
            if (Settings wanted = wantedSettings(); wanted != sent_) {
                connection.send(encode(sent_.emplace(std::move(wanted))));
            }
            if (requests_.take([](Pending& pending) { return std::exchange(pending.hurry, false); })) {
                takeMarkers(connection.upState().roundTrip);
                connection.send({MessageKind::Hurry});
            }
        }
    }

    Settings wantedSettings()
    {
        Settings settings = requests_.take([](const Pending& pending) { return pending.settings; });
        for (TaskId& process : settings.watch.processes) {
            const auto found = std::ranges::find(resolved_, process.id, &TaskId::id);
            process = process.started == TaskId::unknownStart && found != resolved_.end() ? *found : process;
        }
        return settings;
    }

    void takeMarkers(Nanoseconds slack)
    {
        for (Event& marker : requests_.take([](Pending& pending) { return std::exchange(pending.markers, {}); })) {
            splicer_.mark(std::move(marker), slack);
        }
    }

    /// Returns when it is time for the next try.
    void stayDown(LinkState down)
    {
        log::info(printable(host_.value_or("a host")) + ": " + down.reason);
        const Nanoseconds since = now();
        if (host_) {
            gap_ = Gap{down.cause == Cause::Stalled ? GapReason::Late : GapReason::Failed,
                       "the link is down: " + down.reason};
            takeMarkers(0ns);
            tell(listener_.frame, splicer_.interrupt(*gap_, since));
        }
        const auto isHeld = [](const Pending& pending) { return pending.hold; };
        down.retryIn = requests_.take(isHeld) ? std::nullopt : down.retryIn;
        tell(listener_.link, down);
        while (!requests_.take([](const Pending& pending) { return pending.retry || pending.stop; })) {
            if (down.retryIn && requests_.take(isHeld)) {
                down.retryIn.reset();
                tell(listener_.link, down);
            }
            const Nanoseconds left = down.retryIn ? since + *down.retryIn - now() : longestSleep;
            if (left <= 0ns) {
                return;
            }
            takeMarkers(0ns);
            requests_.sleep(std::min(left, continueGap()));
        }
    }

    /// Gives a frame of gaps if one is due, and returns how long until the next.
    Nanoseconds continueGap()
    {
        if (!gap_) {
            return longestSleep;
        }
        const auto [interval, hurried] = requests_.take(
            [](Pending& pending) { return std::pair(pending.settings.interval, std::exchange(pending.hurry, false)); });
        const Nanoseconds period = std::max(interval, shortestGapFrame);
        if (hurried || splicer_.hasMarkers() || now() >= splicer_.time() + period) {
            tell(listener_.frame, splicer_.interrupt(*gap_, now()));
        }
        return splicer_.time() + period - now();
    }

    const std::shared_ptr<const Clock> clock_ = systemClock();
    const WallTime origin_;
    const Nanoseconds originSinceBoot_;
    const LinkTiming timing_;
    SessionRequests requests_;

    Listener listener_;
    Splicer splicer_;
    std::optional<std::string> host_; ///< None until it has been reached.
    std::vector<TaskId> resolved_;
    std::optional<Gap> gap_;       ///< From the loss of a link until the next is up.
    std::optional<Settings> sent_; ///< On the present link.
    std::optional<Nanoseconds> upSince_;
    Nanoseconds reportedAt_{};
};

RemoteSession::RemoteSession(Command command, Settings settings, WallTime origin, LinkTiming timing)
    : state_(std::make_unique<State>(origin, timing))
{
    retry(std::move(command));
    apply(std::move(settings));
}

RemoteSession::~RemoteSession() = default;

void RemoteSession::run(const Listener& listener)
{
    state_->run(listener);
}

void RemoteSession::apply(Settings settings)
{
    state_->requests_.change([&](Pending& pending) { pending.settings = std::move(settings); });
}

void RemoteSession::mark(std::string label, Event::Kind kind)
{
    state_->requests_.change([&](Pending& pending) {
        pending.markers.push_back({.kind = kind, .time = state_->now(), .text = std::move(label)});
        pending.hurry = true;
    });
}

void RemoteSession::retry(std::optional<Command> command)
{
    state_->requests_.change([&](Pending& pending) {
        if (command) {
            pending.command = std::move(*command);
        }
        pending.retry = true;
        pending.hold = false;
    });
}

void RemoteSession::hold()
{
    state_->requests_.change([](Pending& pending) {
        pending.hold = true;
        pending.abandon = true;
        pending.retry = false;
    });
}

void RemoteSession::stop()
{
    state_->requests_.change([](Pending& pending) { pending.stop = true; });
}

} // namespace loadline

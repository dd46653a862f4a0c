#include "ui/feeds/ssh/ssh_feed.h"

#include "core/platform/system/log.h"
#include "core/remote/link_state.h"
#include "core/remote/ssh_command.h"
#include "core/remote/ssh_copy.h"
#include "ui/feeds/feed.h"
#include "ui/theme/text.h"
#include "ui/widgets/job.h"

#include <QCoreApplication>

namespace loadline::ui {
namespace {

using Kind = SshFeed::Obstacle::Kind;

Recording unreached(const SshTarget& target, WallTime origin)
{
    Recording recording;
    recording.host = target.host;
    recording.start = origin;
    return recording;
}

Kind obstacleFor(LinkState::Cause cause)
{
    switch (cause) {
    case LinkState::Cause::NoProgram:
    case LinkState::Cause::CannotRun:
    case LinkState::Cause::VersionMismatch:
        return Kind::Recorder;
    case LinkState::Cause::Refused:
        return Kind::Request;
    default:
        return Kind::Other;
    }
}

struct Text {
    Q_DECLARE_TR_FUNCTIONS(LinkText)
};

QString roundedText(Nanoseconds duration)
{
    return durationText(std::chrono::round<std::chrono::milliseconds>(std::chrono::abs(duration)));
}

Feed::Link describeUp(const LinkState& state)
{
    using namespace std::chrono_literals;
    if (state.delay >= 3s) {
        const QString delay = roundedText(std::chrono::round<std::chrono::seconds>(state.delay));
        return {Feed::Link::Phase::Up, Text::tr("Slow link · readings arrive %1 late").arg(delay),
                Text::tr("The host sends more than the link carries. Choose a longer interval, or watch less.")};
    }
    const Nanoseconds doubt = std::chrono::ceil<std::chrono::milliseconds>(state.roundTrip / 2);
    const QString detail = Text::tr("Its times are put on this machine's clock, to within %1.")
                               .arg(roundedText(std::max<Nanoseconds>(doubt, 1ms)));
    if (std::chrono::abs(state.clockOffset) <= std::max<Nanoseconds>(doubt, 1ms)) {
        return {Feed::Link::Phase::Up, Text::tr("Connected · clocks agree"), detail};
    }
    const QString text =
        state.clockOffset > 0ns ? Text::tr("Connected · clock %1 ahead") : Text::tr("Connected · clock %1 behind");
    return {Feed::Link::Phase::Up, text.arg(roundedText(state.clockOffset)), detail};
}

/// Why a link is down, as a sentence.
QString whyDown(const LinkState& state, const SshTarget& target)
{
    using Cause = LinkState::Cause;
    if (state.cause == Cause::CannotStart) {
        return Text::tr("OpenSSH's client is needed on this machine: %1").arg(displayText(state.reason));
    }
    if (state.cause == Cause::NoProgram) {
        return target.recorder.empty() ? Text::tr("The host has no loadline-cli.")
                                       : Text::tr("The host has no %1.").arg(displayText(target.recorder));
    }
    if (state.cause == Cause::Transport && sshLoginRefused(state.errors)) {
        return sentence("the login failed: " + sshComplaint(state.errors));
    }
    return sentence(state.reason);
}

/// For the host's heading. `lost` is why it was last down, if it has not been up since.
Feed::Link describeLink(const LinkState& state, const QString& lost)
{
    using Phase = Feed::Link::Phase;
    if (state.phase == LinkState::Phase::Up) {
        return describeUp(state);
    }
    if (state.phase == LinkState::Phase::Connecting) {
        return {Phase::Connecting,
                lost.isEmpty() ? Text::tr("Connecting…") : Text::tr("Connecting again… · %1").arg(lost), lost};
    }
    if (state.retryIn) {
        return {Phase::Down, Text::tr("Link lost · %1").arg(lost),
                Text::tr("%1\nThe next try comes after %2.").arg(lost, roundedText(*state.retryIn))};
    }
    return {Phase::Down, Text::tr("Not connected · %1").arg(lost), lost};
}

} // namespace

SshFeed::SshFeed(SshTarget target, const Settings& settings, WallTime origin, const SshSetup& setup)
    : SpooledFeed(unreached(target, origin), settings, setup.store, Backlog::defaultCapacity),
      target_(std::move(target)),
      askpass_(setup.askpassProgram),
      session_(askpass_.attach(sshAgentCommand(target_)), settings, origin, setup.timing)
{
    connect(&askpass_, &AskpassServer::asked, this, &SshFeed::ask);
    setLink(describeLink({}, {}));
}

SshFeed::~SshFeed()
{
    hangUp();
    delete copy_.data();
    joinWorker();
}

void SshFeed::hangUp()
{
    session_.stop();
    cancelCopy();
}

QString SshFeed::title() const
{
    return displayText(target_.host);
}

void SshFeed::start()
{
    startWorker("ssh", [this] { record(); });
}

void SshFeed::record()
{
    RemoteSession::Listener listener;
    listener.connected = [this](const Recording& recording) { begin(recording); };
    listener.frame = [this](const FramePtr& frame) { take(frame); };
    listener.processList = [this](ProcessListChanges changes) { take(std::move(changes)); };
    listener.resolved = [this](const std::vector<TaskId>& processes) {
        QMetaObject::invokeMethod(this, [this, processes] { identify(processes); }, Qt::QueuedConnection);
    };
    listener.link = [this](LinkState state) {
        if (state.cause == LinkState::Cause::Transport && state.retryIn && sshLoginRefused(state.errors)) {
            session_.hold(); // Here, so that a busy window lets no further try slip through.
            state.retryIn.reset();
        }
        QMetaObject::invokeMethod(this, [this, state] { follow(state); }, Qt::QueuedConnection);
    };
    session_.run(listener);
}

void SshFeed::follow(const LinkState& state)
{
    const bool givenUp = state.phase == LinkState::Phase::Down && state.cause == LinkState::Cause::None;
    if (givenUp || (obstacle_.kind != Kind::None && state.phase != LinkState::Phase::Up)) {
        return; // The obstacle says more.
    }
    if (state.phase == LinkState::Phase::Up) {
        attended_ = false;
        lost_.clear();
        setObstacle({});
    } else if (state.phase == LinkState::Phase::Down) {
        attended_ = false;
        lost_ = whyDown(state, target_);
        if (!state.retryIn) {
            stopAt({obstacleFor(state.cause), lost_, state.errors});
            return;
        }
    }
    const Link link = describeLink(state, lost_);
    if (link.phase != this->link().phase) {
        log::info(tr("%1: %2").arg(title(), link.text).toStdString());
    }
    setLink(link);
}

void SshFeed::identify(const std::vector<TaskId>& processes)
{
    Settings exact = settings();
    for (const TaskId process : processes) {
        std::ranges::replace(exact.watch.processes, TaskId{process.id, TaskId::unknownStart}, process);
    }
    adopt(exact);
}

void SshFeed::ask(SshPrompt& prompt)
{
    if (!attended_) {
        abandonLogin(tr("The link was lost, and ssh needs you to log in again."));
        return;
    }
    connect(&prompt, &SshPrompt::declined, this, [this] { abandonLogin(tr("The login was cancelled.")); });
    emit prompted(prompt);
}

void SshFeed::abandonLogin(const QString& reason)
{
    if (copy_) {
        cancelCopy();
        return;
    }
    session_.hold();
    stopAt({Kind::Login, reason, {}});
}

void SshFeed::stopAt(const Obstacle& obstacle)
{
    log::info(tr("%1: %2").arg(title(), obstacle.reason).toStdString());
    attended_ = false;
    lost_ = obstacle.reason;
    LinkState down;
    down.phase = LinkState::Phase::Down;
    setLink(describeLink(down, lost_));
    setObstacle(obstacle);
}

void SshFeed::setObstacle(const Obstacle& obstacle)
{
    if (std::exchange(obstacle_, obstacle) != obstacle) {
        emit obstacleChanged();
    }
}

void SshFeed::reconnect()
{
    if (copy_ || link().phase != Link::Phase::Down) {
        return;
    }
    attended_ = true;
    setLink(describeLink({}, lost_));
    setObstacle({});
    session_.retry(askpass_.attach(sshAgentCommand(target_)));
}

void SshFeed::useRecorder(const std::string& path)
{
    target_.recorder = path;
    reconnect();
}

void SshFeed::dropRequest()
{
    Settings rest = settings();
    rest.devices.clear();
    std::erase_if(rest.watch.processes, [](TaskId process) { return process.started == TaskId::unknownStart; });
    request(rest);
    reconnect();
}

void SshFeed::copyRecorder()
{
    if (obstacle_.kind != Kind::Recorder) {
        return;
    }
    const auto copy = [command = askpass_.attach(sshCopyCommand(target_.host))](const std::stop_token& stop,
                                                                                const Job::Progress& progress) {
        return loadline::copyRecorder(command, stop, progress);
    };
    copy_ = new Job(copy, this);
    const auto show = [this](int percent) {
        setLink({Link::Phase::Connecting, tr("Copying the recorder · %1 %").arg(percent), {}});
    };
    const auto endAt = [this](const Obstacle& obstacle) {
        std::exchange(copy_, nullptr)->deleteLater();
        stopAt(obstacle);
    };
    connect(copy_, &Job::progressed, this, show);
    connect(copy_, &Job::cancelled, this, [endAt, before = obstacle_] { endAt(before); });
    connect(copy_, &Job::failed, this, [endAt](const std::exception& error) {
        endAt({Kind::Other, tr("No recorder was copied: %1.").arg(displayText(error.what())), {}});
    });
    connect(copy_, &Job::succeeded, this, [this, endAt] {
        endAt({Kind::Copying, tr("The recorder has been copied."), {}});
        useRecorder({});
    });
    attended_ = true;
    show(0);
    setObstacle({Kind::Copying, tr("The recorder is being copied."), {}});
}

void SshFeed::cancelCopy()
{
    if (copy_) {
        copy_->cancel();
    }
}

} // namespace loadline::ui

#include "ui/feeds/ssh/ssh_feed.h"

#include "core/platform/system/log.h"
#include "core/remote/ssh_copy.h"
#include "ui/feeds/ssh/link_text.h"
#include "ui/theme/text.h"
#include "ui/widgets/job.h"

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

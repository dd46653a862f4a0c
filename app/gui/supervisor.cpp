#include "app/gui/supervisor.h"

#include "app/common/messages.h"
#include "app/gui/program.h"
#include "core/platform/system/log.h"

#include <QCoreApplication>

namespace loadline {
namespace {

using namespace std::chrono_literals;

constexpr auto pollPeriod = 250ms;

} // namespace

Supervisor::Supervisor(Launcher launcher, bool withCommand) : launcher_(std::move(launcher))
{
    watchSignals(withCommand);
}

void Supervisor::watchSignals(bool commandRuns)
{
    signals_.emplace([this, commandRuns](std::string_view name) {
        if (!commandRuns || name != "SIGINT") {
            QMetaObject::invokeMethod(&poll_, [this] { quitWhenRecorded(); }, Qt::QueuedConnection);
        }
    });
}

/// The command has had the signal too, and how it then saves its state is part of its run.
void Supervisor::quitWhenRecorded()
{
    quitting_ = true;
    if (recorder_) {
        QObject::connect(recorder_, &QObject::destroyed, &poll_, [] { QCoreApplication::exit(); });
    } else {
        QCoreApplication::exit();
    }
}

Pid Supervisor::launch(const std::vector<std::string>& command)
{
    command_ = signals_->launch(launcher_, command);
    name_ = command.front();
    return command_->pid();
}

void Supervisor::onExit(QObject* context, const std::function<void()>& sample, const std::function<void(int)>& report)
{
    QObject::connect(&poll_, &QTimer::timeout, context, [this, context, sample, report] {
        if (command_->exited()) {
            poll_.stop();
            sample();
            QTimer::singleShot(LaunchedCommand::zombieTime, context, [this, report] {
                reap();
                report(status_);
                recorder_.clear();
                if (quitting_) {
                    QCoreApplication::exit();
                }
            });
        }
    });
    recorder_ = context;
    poll_.start(pollPeriod);
}

void Supervisor::reap()
{
    watchSignals(false); // The old watcher would pass signals on to a PID that is about to be free.
    status_ = std::exchange(command_, std::nullopt)->reap();
    log::info(name_ + " exited with status " + std::to_string(status_));
}

int Supervisor::finish()
{
    if (command_) {
        if (!command_->exited()) {
            tellUser(windowProgramName, "the window is closed; waiting for " + name_ + " (PID " +
                                            std::to_string(command_->pid()) + ") to end");
        }
        command_->waitForExit();
        reap();
    }
    return status_;
}

} // namespace loadline

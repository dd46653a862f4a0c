#include "ui/dialogs/launch/launched_job.h"

#include "core/model/secrets.h"
#include "core/platform/files/user_folders.h"
#include "core/platform/process/process_group.h"
#include "core/platform/system/log.h"
#include "ui/theme/text.h"

#include <QFile>
#include <QRegularExpression>

namespace loadline::ui {
namespace {

using namespace std::chrono_literals;

constexpr auto pollPeriod = 200ms;
constexpr std::size_t keptLogs = 20;

std::string logFolder()
{
    const std::string state = stateFolder();
    if (state.empty()) {
        throw Failure("there is nowhere to keep the output: neither HOME nor XDG_STATE_HOME is set");
    }
    return state + "/launches";
}

QString shortNameOf(const DetachedCommand& command)
{
    static const QRegularExpression script(R"(^[^-\s][^\s=]*\.(py|sh|jl|R|js|rb|pl|lua)$)");
    const auto fileName = [](const QString& path) { return path.section(u'/', -1).left(40); };
    QString program = fileName(displayText(command.words.front()));
    for (std::size_t index = 1; index < command.words.size(); ++index) {
        if (const QString word = displayText(command.words[index]); word.contains(script)) {
            return program + u' ' + fileName(word);
        }
    }
    return program;
}

LaunchedCommand start(const Launcher& launcher, const DetachedCommand& command, const JobLog& output)
{
    try {
        return launcher.launchDetached(command, output.file());
    } catch (const Failure&) {
        output.remove();
        throw;
    }
}

} // namespace

LaunchedJob::LaunchedJob(const Launcher& launcher, const LaunchRequest& request, QObject* parent)
    : LaunchedJob(launcher, interpret(request), request, parent)
{
}

LaunchedJob::LaunchedJob(const Launcher& launcher, const DetachedCommand& command, LaunchRequest request,
                         QObject* parent)
    : QObject(parent),
      request_(std::move(request)),
      name_(shortNameOf(command)),
      maskedCommand_(maskedCommandLine(command.words)),
      log_(logFolder(), command.words.front()),
      process_(start(launcher, command, log_))
{
    age_.start();
    log::info("launched PID " + std::to_string(pid()) + ", with its output in " + log_.path());
    JobLog::prune(logFolder(), keptLogs);
    connect(&poll_, &QTimer::timeout, this, &LaunchedJob::poll);
    poll_.start(pollPeriod);
}

LaunchedJob::~LaunchedJob()
{
    if (!reaped_ && process_.ending()) {
        process_.reap();
    }
}

QString LaunchedJob::logPath() const
{
    return QFile::decodeName(log_.path().c_str());
}

QString LaunchedJob::stateText() const
{
    if (!ending_) {
        return askedToStop_ ? tr("Asked to stop") : tr("Running");
    }
    const QString time = durationText(std::chrono::round<std::chrono::seconds>(lasted_));
    const QString how = ending_->signal.empty() ? tr("Exited with status %1").arg(ending_->status)
                                                : tr("Ended by %1").arg(displayText(ending_->signal));
    if (runs_) {
        return tr("%1; processes that it started still run").arg(how);
    }
    return lasted_ < 1s ? how : tr("%1 after %2").arg(how, time);
}

void LaunchedJob::stop()
{
    if (runs_) {
        terminateGroup(pid());
        askedToStop_ = true;
        emit changed();
    }
}

void LaunchedJob::kill()
{
    if (runs_) {
        killGroup(pid());
        askedToStop_ = true;
        emit changed();
    }
}

void LaunchedJob::poll()
{
    const std::chrono::milliseconds age(age_.elapsed());
    if (!runs_) {
        if (age - lasted_ >= LaunchedCommand::zombieTime) {
            poll_.stop();
            reaped_ = true;
            process_.reap();
        }
    } else if (const auto ending = ending_ ? ending_ : process_.ending()) {
        lasted_ = ending_ ? lasted_ : age;
        poll_.stop(); // Looking for the rest of the group reads all of /proc.
        runner_.replace([this, ending, leader = pid()](const JobRunner::Context& job) {
            job.deliver([this, ending, runs = groupRuns(leader)] { takeState(*ending, runs); });
        });
    }
}

void LaunchedJob::takeState(const Ending& ending, bool groupAlive)
{
    poll_.start();
    runs_ = groupAlive;
    const bool justExited = !std::exchange(ending_, ending);
    if (justExited) {
        log::info("PID " + std::to_string(pid()) + " exited with status " + std::to_string(ending.status));
        emit exited();
    }
    if (justExited || !runs_) {
        emit changed();
    }
}

} // namespace loadline::ui

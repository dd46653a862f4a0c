#pragma once

#include "core/platform/files/job_log.h"
#include "ui/dialogs/launch/launch_request.h"
#include "ui/widgets/job_runner.h"

#include <QElapsedTimer>
#include <QTimer>

namespace loadline::ui {

/// A command launched from the window, with the rest of its process group. It runs on when this object goes.
class LaunchedJob final : public QObject {
    Q_OBJECT

public:
    /// Throws BadRequest, or Failure if it cannot be started or have a log.
    LaunchedJob(const Launcher& launcher, const LaunchRequest& request, QObject* parent = nullptr);
    ~LaunchedJob() override;

    const LaunchRequest& request() const { return request_; }
    /// The program's name, and its script's if it has one: "python3 train.py".
    const QString& name() const { return name_; }
    /// Its words on one line, with secrets masked.
    const std::string& maskedCommand() const { return maskedCommand_; }
    Pid pid() const { return process_.pid(); }
    QString logPath() const;

    /// True while the command, or any process that it left in its group, runs.
    bool runs() const { return runs_; }
    bool stopping() const { return runs_ && askedToStop_; }
    const std::optional<Ending>& ending() const { return ending_; }
    /// "Running", "Exited with status 3 after 2 min"
    QString stateText() const;

    void stop();
    void kill();

signals:
    void changed();
    /// The command itself has; its last CPU time can be read for a second more.
    void exited();

private:
    LaunchedJob(const Launcher& launcher, const DetachedCommand& command, LaunchRequest request, QObject* parent);
    void poll();
    void takeState(const Ending& ending, bool groupAlive);

    LaunchRequest request_;
    QString name_;
    std::string maskedCommand_;
    JobLog log_;
    LaunchedCommand process_;
    bool runs_ = true;
    bool askedToStop_ = false;
    bool reaped_ = false;
    std::optional<Ending> ending_;
    QElapsedTimer age_;
    std::chrono::milliseconds lasted_{};
    QTimer poll_;
    JobRunner runner_{"process group"};
};

} // namespace loadline::ui

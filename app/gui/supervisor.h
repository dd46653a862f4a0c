#pragma once

#include "core/platform/process/signals.h"

#include <QPointer>
#include <QTimer>

#include <optional>

namespace loadline {

/// Looks after signals and the launched command for as long as the program runs. A signal closes the window, but not
/// while it records the command: Ctrl-C is then the command's alone, and the others close it once the command has
/// ended.
class Supervisor {
public:
    Supervisor(Launcher launcher, bool withCommand);

    const Launcher& launcher() const { return launcher_; }
    /// Throws LaunchFailure.
    Pid launch(const std::vector<std::string>& command);
    /// Once the command has exited, has the event loop call `sample`, which has a second to read its last CPU time,
    /// and then `report`.
    void onExit(QObject* context, const std::function<void()>& sample, const std::function<void(int status)>& report);
    /// Waits for the command, if there is one, and gives the program's exit status.
    int finish();

private:
    void watchSignals(bool commandRuns);
    void quitWhenRecorded();
    void reap();

    Launcher launcher_;
    std::optional<SignalWatcher> signals_;
    std::optional<LaunchedCommand> command_; ///< Until it has been reaped.
    std::string name_;
    int status_ = 0;
    QTimer poll_;
    QPointer<QObject> recorder_; ///< The context of onExit(), until the command has been reaped.
    bool quitting_ = false;
};

} // namespace loadline

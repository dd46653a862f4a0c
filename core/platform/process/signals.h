#pragma once

#include "core/platform/process/launch.h"

#include <functional>

namespace loadline {

/// Turns SIGINT, SIGTERM and SIGHUP into a call, and sees to it that a launched command gets its signals once.
/// A process may have one. The signals stay caught after it has gone, so that a late one cannot change the exit status.
class SignalWatcher {
public:
    /// `onStop` runs on a thread of the watcher's own, with the name of each such signal. With no command, a second
    /// one more than a second later ends the process at once: the way out when the output is stuck.
    explicit SignalWatcher(std::function<void(std::string_view name)> onStop);
    ~SignalWatcher();

    /// Launches a command, unless a signal came first, and from then on passes it the SIGTERM, SIGHUP, SIGQUIT, SIGUSR1
    /// and SIGUSR2 that were sent to Loadline alone. Destroy the watcher before reaping it. Throws LaunchFailure.
    LaunchedCommand launch(const Launcher& launcher, const std::vector<std::string>& command);

private:
    class Listener;
    std::unique_ptr<Listener> listener_;
};

} // namespace loadline

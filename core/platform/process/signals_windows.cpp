#include "core/platform/process/signals.h"

#include "core/platform/system/win32_windows.h"

#include <mutex>

// Windows sends a console's events to every process on it, so a launched command needs none passed on.
namespace loadline {
namespace {

constexpr std::chrono::seconds sameRequest{1};

struct ConsoleState {
    std::mutex mutex;
    std::function<void(std::string_view)> onStop; ///< Empty once the watcher has gone.
    std::string stoppedBy;
    std::chrono::steady_clock::time_point stoppedAt;
    bool launched = false;
};

ConsoleState& consoleState()
{
    // Never destroyed, since the handler may run at any time.
    static auto* const instance = new ConsoleState;
    return *instance;
}

void stop(const char* name)
{
    ConsoleState& now = consoleState();
    const std::scoped_lock lock(now.mutex);
    if (!now.onStop) {
        return;
    }
    if (now.stoppedBy.empty()) {
        now.stoppedBy = name;
        now.stoppedAt = std::chrono::steady_clock::now();
    } else if (!now.launched && std::chrono::steady_clock::now() - now.stoppedAt > sameRequest) {
        TerminateProcess(GetCurrentProcess(), STATUS_CONTROL_C_EXIT);
    }
    now.onStop(name);
}

BOOL WINAPI onConsoleEvent(DWORD event)
{
    if (event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT) {
        stop(event == CTRL_C_EVENT ? "Ctrl+C" : "Ctrl+Break");
    } else if (event != CTRL_LOGOFF_EVENT) { // Only services get that one, and for anyone's logging off.
        stop("the end of the console");
        // The process is ended when this returns, or after 5 s (HandlerRoutine). That is time to finish the file.
        Sleep(INFINITE);
    }
    return TRUE;
}

} // namespace

class SignalWatcher::Listener {};

SignalWatcher::SignalWatcher(std::function<void(std::string_view)> onStop)
{
    consoleState().onStop = std::move(onStop);
    if (SetConsoleCtrlHandler(onConsoleEvent, TRUE) == 0) {
        throw Failure("cannot catch Ctrl+C: " + lastWindowsError().message());
    }
}

SignalWatcher::~SignalWatcher()
{
    const std::scoped_lock lock(consoleState().mutex);
    consoleState().onStop = nullptr;
}

LaunchedCommand SignalWatcher::launch(const Launcher& launcher, const std::vector<std::string>& command)
{
    const std::scoped_lock lock(consoleState().mutex);
    if (!consoleState().stoppedBy.empty()) {
        throw LaunchFailure(consoleState().stoppedBy + " came before the command was started",
                            static_cast<int>(STATUS_CONTROL_C_EXIT));
    }
    consoleState().launched = true;
    return launcher.launch(command);
}

} // namespace loadline

#include "core/platform/process/launch.h"

#include "core/model/text.h"
#include "core/platform/process/command_line_windows.h"
#include "core/platform/process/exit_status.h"
#include "core/platform/process/orphans.h"
#include "core/platform/system/win32_windows.h"

#include <fmt/format.h>

#include <map>
#include <mutex>

#include <fcntl.h>
#include <io.h>

/// Keeps MinGW's start-up code from expanding wildcards, which would spoil --name '*.exe' and a command's arguments.
int _dowildcard = 0;

namespace loadline {
namespace {

/// While its handle is open, a process that has exited keeps its id and its times, as a zombie does on Linux.
struct Children {
    std::mutex mutex;
    std::map<Pid, Handle> handles;
} children;

HANDLE handleOfChild(Pid pid)
{
    const std::scoped_lock lock(children.mutex);
    return children.handles.at(pid).get();
}

} // namespace

bool LaunchedCommand::exited() const
{
    return WaitForSingleObject(handleOfChild(pid_), 0) == WAIT_OBJECT_0;
}

void LaunchedCommand::waitForExit() const
{
    WaitForSingleObject(handleOfChild(pid_), INFINITE);
}

std::optional<Ending> LaunchedCommand::ending() const
{
    DWORD code = 0;
    if (!exited() || GetExitCodeProcess(handleOfChild(pid_), &code) == 0) {
        return std::nullopt;
    }
    return Ending{.status = static_cast<int>(code)};
}

int LaunchedCommand::reap() const
{
    waitForExit();
    const int status = ending().value().status;
    const std::scoped_lock lock(children.mutex);
    children.handles.erase(pid_);
    return status;
}

void Launcher::check(const std::vector<std::string>& command) const
{
    findProgram(command.front());
}

LaunchedCommand Launcher::launch(const std::vector<std::string>& command) const
{
    const std::wstring program = findProgram(command.front());
    std::wstring line = commandLineOf(command);
    STARTUPINFOW start{.cb = sizeof start,
                       .dwFlags = STARTF_USESTDHANDLES,
                       .hStdInput = GetStdHandle(STD_INPUT_HANDLE),
                       .hStdOutput = GetStdHandle(STD_OUTPUT_HANDLE),
                       .hStdError = GetStdHandle(STD_ERROR_HANDLE)};
    PROCESS_INFORMATION made{};
    if (CreateProcessW(program.c_str(), line.data(), nullptr, nullptr, TRUE, 0, nullptr, nullptr, &start, &made) == 0) {
        const std::error_code error = lastWindowsError();
        // Windows' own text for this one has a "%1" in it.
        const std::string cause =
            error.value() == ERROR_BAD_EXE_FORMAT ? "it is not a Windows program" : error.message();
        throw LaunchFailure(fmt::format("cannot run {}: {}", printable(command.front()), cause),
                            exit_status::notExecutable);
    }
    CloseHandle(made.hThread);
    const auto pid = static_cast<Pid>(made.dwProcessId);
    const std::scoped_lock lock(children.mutex);
    children.handles.emplace(pid, made.hProcess);
    return LaunchedCommand(pid);
}

Pid commandOfOrphan(Pid /*child*/)
{
    return 0;
}

std::vector<ReapedOrphan> takeReapedOrphans()
{
    return {};
}

Launcher prepareProcess()
{
    _setmode(_fileno(stdout), _O_BINARY);
    return Launcher(nullptr);
}

} // namespace loadline

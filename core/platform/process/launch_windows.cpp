#include "core/platform/process/launch.h"

#include "core/model/text.h"
#include "core/platform/process/exit_status.h"
#include "core/platform/process/orphans.h"
#include "core/platform/system/system.h"
#include "core/platform/system/win32_windows.h"

#include <fmt/format.h>

#include <algorithm>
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

/// Each ends in a separator, or is empty for a name that is taken as it is.
std::vector<std::string> foldersToSearch(const std::string& name)
{
    if (name.find_first_of("/\\:") != std::string::npos) {
        return {""};
    }
    std::vector<std::string> folders;
    if (NeedCurrentDirectoryForExePathW(toWide(name).c_str()) != 0) {
        folders.emplace_back();
    }
    std::string path = toUtf8(environmentVariable(L"PATH"));
    std::erase(path, '"');
    for (const std::string_view folder : split(path, ';')) {
        folders.push_back(std::string(folder) + "\\");
    }
    return folders;
}

/// Empty if there is no such file. Dots and spaces at the end, which Windows ignores, are gone.
std::wstring fullPathOfFile(const std::string& path)
{
    const std::wstring wide = toWide(path);
    if (GetFileAttributesW(wide.c_str()) == INVALID_FILE_ATTRIBUTES || isFolder(path)) {
        return {};
    }
    std::wstring full(longestPath, L'\0');
    full.resize(GetFullPathNameW(wide.c_str(), longestPath, full.data(), nullptr));
    return full;
}

/// Backslashes are doubled only before a quote ("Parsing C command-line arguments", Microsoft Learn).
std::string inQuotes(const std::string& word)
{
    if (!word.empty() && word.find_first_of(" \t\n\v\"") == std::string::npos) {
        return word;
    }
    std::string text = "\"";
    std::size_t backslashes = 0;
    for (const char letter : word) {
        text.append(letter == '"' ? backslashes + 1 : 0, '\\') += letter;
        backslashes = letter == '\\' ? backslashes + 1 : 0;
    }
    return text.append(backslashes, '\\') + '"';
}

/// The full path of the program that a prompt would run for `name`. Throws LaunchFailure.
std::wstring findProgram(const std::string& name)
{
    const bool hasEnding = name.find('.', name.find_last_of("/\\:") + 1) != std::string::npos;
    for (const std::string& folder : foldersToSearch(name)) {
        for (const std::string_view ending : {".com", ".exe", "", ".bat", ".cmd"}) {
            if (ending.empty() && !hasEnding) { // Such as the shell script beside npm.cmd.
                continue;
            }
            const std::wstring path = fullPathOfFile((folder + name).append(ending));
            // Windows would pass it to cmd.exe, which takes &, | and % in arguments for its own, quoted or not.
            if (globMatches("*.bat", toUtf8(path)) || globMatches("*.cmd", toUtf8(path))) {
                throw LaunchFailure(
                    fmt::format("cannot run {}: a batch file needs a shell; put cmd /c call in front of it",
                                printable(name)),
                    exit_status::notExecutable);
            }
            if (!path.empty()) {
                return path;
            }
        }
    }
    throw LaunchFailure(fmt::format("{}: command not found", printable(name)), exit_status::notFound);
}

/// The one string from which a program's C run time gets these words back.
std::wstring commandLineOf(const std::vector<std::string>& words)
{
    std::string line;
    for (const std::string& word : words) {
        line += (line.empty() ? "" : " ") + inQuotes(word);
    }
    return toWide(line);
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

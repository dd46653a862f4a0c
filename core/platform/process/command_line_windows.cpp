#include "core/platform/process/command_line_windows.h"

#include "core/model/text.h"
#include "core/platform/process/exit_status.h"
#include "core/platform/process/launch.h"
#include "core/platform/system/system.h"
#include "core/platform/system/win32_windows.h"

#include <fmt/format.h>

#include <algorithm>

namespace loadline {
namespace {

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

} // namespace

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

std::wstring commandLineOf(const std::vector<std::string>& words)
{
    std::string line;
    for (const std::string& word : words) {
        line += (line.empty() ? "" : " ") + inQuotes(word);
    }
    return toWide(line);
}

} // namespace loadline

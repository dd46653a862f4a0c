#pragma once

#include "core/model/time.h"
#include "core/platform/files/files.h"

#include <windows.h>

#include <memory>

// What the Windows files of this folder share. Text is UTF-8 everywhere but in the calls themselves.
namespace loadline {

/// In UTF-16 units, with the closing zero. A command line has the same limit.
inline constexpr DWORD longestPath = 32768;

std::wstring toWide(std::string_view text);
std::string toUtf8(std::wstring_view text);
/// Empty if it is not set.
std::wstring environmentVariable(const wchar_t* name);

/// GetLastError(). It compares equal to the matching std::errc.
std::error_code lastWindowsError();

struct HandleCloser {
    void operator()(HANDLE handle) const { CloseHandle(handle); }
};
using Handle = std::unique_ptr<void, HandleCloser>;

/// Windows counts times and spans in steps of 100 ns.
Nanoseconds toNanoseconds(FILETIME time);
WallTime toWallTime(FILETIME time);

/// A function that not every Windows has, from a library that every process has loaded. Null if it is missing.
template <typename Signature>
Signature* optionalFunction(const wchar_t* library, const char* name)
{
    return reinterpret_cast<Signature*>(reinterpret_cast<void (*)()>(GetProcAddress(GetModuleHandleW(library), name)));
}

// Each gives no file on failure, with the cause in lastWindowsError(). No launched command inherits the file.
/// Others may read, write, rename and delete it meanwhile, as on Linux.
File openFile(const std::string& path, DWORD access, DWORD disposition);
File copyOfStandardStream(DWORD which);

bool isFolder(const std::string& path);
HANDLE handleOf(const File& file);
bool isConsole(HANDLE handle);
/// The bytes as they are, except that a console gets them as text, whatever its code page.
bool writeAll(HANDLE handle, std::string_view bytes);

} // namespace loadline

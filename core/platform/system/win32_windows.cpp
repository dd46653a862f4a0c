#include "core/platform/system/win32_windows.h"

#include <algorithm>
#include <array>
#include <bit>

#include <io.h>

namespace loadline {
namespace {

constexpr std::size_t largestWrite = std::size_t{1} << 24;

File adopt(HANDLE handle)
{
    return handle == INVALID_HANDLE_VALUE ? File() : File(_open_osfhandle(reinterpret_cast<std::intptr_t>(handle), 0));
}

/// How many bytes at the end of `text` start a character that is not complete.
std::size_t unfinishedBytes(std::string_view text)
{
    for (std::size_t count = 1; count <= std::min<std::size_t>(3, text.size()); ++count) {
        const auto length =
            static_cast<std::size_t>(std::countl_one(static_cast<std::uint8_t>(text[text.size() - count])));
        if (length != 1) {
            return length > count ? count : 0;
        }
    }
    return 0;
}

bool writeToConsole(HANDLE console, std::string_view bytes)
{
    static thread_local std::array<char, 3> held; // A write may end in the middle of a character.
    static thread_local std::size_t heldCount = 0;
    std::string text = std::string(held.data(), heldCount).append(bytes);
    heldCount = unfinishedBytes(text);
    text.copy(held.data(), heldCount, text.size() - heldCount);
    text.resize(text.size() - heldCount);

    const std::wstring wide = toWide(text);
    DWORD written = 0;
    return wide.empty() || WriteConsoleW(console, wide.data(), static_cast<DWORD>(wide.size()), &written, nullptr) != 0;
}

} // namespace

std::wstring toWide(std::string_view text)
{
    const int size = static_cast<int>(text.size());
    std::wstring wide(text.size(), L'\0');
    wide.resize(MultiByteToWideChar(CP_UTF8, 0, text.data(), size, wide.data(), size));
    return wide;
}

std::string toUtf8(std::wstring_view text)
{
    const int size = static_cast<int>(text.size());
    std::string bytes(3 * text.size(), '\0');
    bytes.resize(WideCharToMultiByte(CP_UTF8, 0, text.data(), size, bytes.data(), 3 * size, nullptr, nullptr));
    return bytes;
}

std::wstring environmentVariable(const wchar_t* name)
{
    const wchar_t* value = _wgetenv(name);
    return value != nullptr ? value : L"";
}

std::error_code lastWindowsError()
{
    return {static_cast<int>(GetLastError()), std::system_category()};
}

Nanoseconds toNanoseconds(FILETIME time)
{
    return Nanoseconds(100) * (std::int64_t{time.dwHighDateTime} << 32 | time.dwLowDateTime);
}

WallTime toWallTime(FILETIME time)
{
    constexpr std::int64_t stepsFrom1601To1970 = 116'444'736'000'000'000;
    const std::int64_t steps = std::int64_t{time.dwHighDateTime} << 32 | time.dwLowDateTime;
    return WallTime(Nanoseconds(100) * (steps - stepsFrom1601To1970));
}

File openFile(const std::string& path, DWORD access, DWORD disposition)
{
    return adopt(CreateFileW(toWide(path).c_str(), access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                             nullptr, disposition, FILE_ATTRIBUTE_NORMAL, nullptr));
}

File copyOfStandardStream(DWORD which)
{
    const HANDLE self = GetCurrentProcess();
    HANDLE copy = nullptr;
    const bool copied = DuplicateHandle(self, GetStdHandle(which), self, &copy, 0, FALSE, DUPLICATE_SAME_ACCESS) != 0;
    return copied ? adopt(copy) : File();
}

bool isFolder(const std::string& path)
{
    const DWORD attributes = GetFileAttributesW(toWide(path).c_str());
    return attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_DIRECTORY) != 0;
}

HANDLE handleOf(const File& file)
{
    return reinterpret_cast<HANDLE>(_get_osfhandle(file.descriptor()));
}

bool isConsole(HANDLE handle)
{
    DWORD mode = 0;
    return GetFileType(handle) == FILE_TYPE_CHAR && GetConsoleMode(handle, &mode) != 0;
}

bool writeAll(HANDLE handle, std::string_view bytes)
{
    if (isConsole(handle)) {
        return writeToConsole(handle, bytes);
    }
    for (DWORD written = 0; !bytes.empty(); bytes.remove_prefix(written)) {
        const auto size = static_cast<DWORD>(std::min(bytes.size(), largestWrite));
        if (WriteFile(handle, bytes.data(), size, &written, nullptr) == 0) {
            return false;
        }
    }
    return true;
}

} // namespace loadline

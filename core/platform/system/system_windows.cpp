#include "core/platform/system/system.h"

#include "core/platform/system/win32_windows.h"

#include <array>
#include <climits>

namespace loadline {
namespace {

std::optional<Nanoseconds> cpuTimeOf(HANDLE process)
{
    FILETIME created{};
    FILETIME exited{};
    FILETIME kernel{};
    FILETIME user{};
    if (GetProcessTimes(process, &created, &exited, &kernel, &user) == 0) {
        return std::nullopt;
    }
    return toNanoseconds(kernel) + toNanoseconds(user);
}

std::wstring folded(const std::string& text)
{
    std::wstring wide = toWide(text);
    LCMapStringEx(LOCALE_NAME_INVARIANT, LCMAP_UPPERCASE, wide.data(), static_cast<int>(wide.size()), wide.data(),
                  static_cast<int>(wide.size()), nullptr, nullptr, 0);
    return wide;
}

/// The length of the first item of `glob`, a letter, "?" or "[a-z]", if it matches `letter`; else 0.
std::size_t matchOne(std::wstring_view glob, wchar_t letter)
{
    const bool negated = glob.starts_with(L"[!") || glob.starts_with(L"[^");
    const std::size_t first = negated ? 2 : 1;
    const std::size_t end = glob.starts_with(L'[') ? glob.find(L']', first + 1) : std::wstring_view::npos;
    if (end == std::wstring_view::npos) {
        return glob.starts_with(L'?') || glob.starts_with(letter) ? 1 : 0;
    }
    bool listed = false;
    for (std::size_t at = first; at < end; ++at) {
        const wchar_t low = glob[at];
        at += at + 2 < end && glob[at + 1] == L'-' ? 2 : 0;
        listed = listed || (low <= letter && letter <= glob[at]);
    }
    return listed != negated ? end + 1 : 0;
}

} // namespace

std::optional<Nanoseconds> processCpuTime(Pid pid)
{
    const Handle process(OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, FALSE, static_cast<DWORD>(pid)));
    return process ? cpuTimeOf(process.get()) : std::nullopt;
}

Nanoseconds ownCpuTime()
{
    return cpuTimeOf(GetCurrentProcess()).value();
}

ProcessIdentity ownIdentity()
{
    return {.host = hostName(), .pid = static_cast<Pid>(GetCurrentProcessId())};
}

std::string hostName()
{
    std::array<wchar_t, 256> name{};
    auto size = static_cast<DWORD>(name.size());
    GetComputerNameExW(ComputerNameDnsHostname, name.data(), &size);
    return toUtf8(name.data());
}

std::string userName(std::uint32_t uid)
{
    return std::to_string(uid);
}

std::int64_t pageSize()
{
    SYSTEM_INFO system{};
    GetSystemInfo(&system);
    return system.dwPageSize;
}

int descriptorLimit()
{
    return INT_MAX;
}

/// As with the names of files on Windows, case does not count, and a backslash is itself.
bool globMatches(const std::string& glob, const std::string& text)
{
    const std::wstring pattern = folded(glob);
    const std::wstring subject = folded(text);
    std::wstring_view rest = pattern;
    std::optional<std::wstring_view> afterStar;
    std::size_t starEnd = 0;
    for (std::size_t at = 0; at < subject.size();) {
        if (rest.starts_with(L'*')) {
            rest.remove_prefix(1);
            afterStar = rest;
            starEnd = at;
        } else if (const std::size_t length = matchOne(rest, subject[at]); length > 0) {
            rest.remove_prefix(length);
            ++at;
        } else if (afterStar) {
            rest = *afterStar;
            at = ++starEnd;
        } else {
            return false;
        }
    }
    return rest.find_first_not_of(L'*') == std::wstring_view::npos;
}

void becomeBackgroundThread(const std::string& name)
{
    if (auto* describe = optionalFunction<HRESULT WINAPI(HANDLE, PCWSTR)>(L"kernelbase.dll", "SetThreadDescription")) {
        describe(GetCurrentThread(), toWide(name).c_str());
    }
}

} // namespace loadline

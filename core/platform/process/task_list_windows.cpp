#include "core/platform/process/task_list.h"

#include "core/platform/system/clock.h"
#include "core/platform/system/win32_windows.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>

#include <winternl.h>

namespace loadline {
namespace {

using FileTime = std::chrono::duration<std::int64_t, std::ratio<1, 10'000'000>>;

constexpr auto lengthMismatch = static_cast<NTSTATUS>(0xC0000004); // STATUS_INFO_LENGTH_MISMATCH

std::error_code errorFor(NTSTATUS status)
{
    SetLastError(RtlNtStatusToDosError(status));
    return lastWindowsError();
}

/// OpenProcess and OpenThread call an id that nothing has an invalid parameter.
std::error_code openingError()
{
    return GetLastError() == ERROR_INVALID_PARAMETER ? std::make_error_code(std::errc::no_such_process)
                                                     : lastWindowsError();
}

std::string textOf(const UNICODE_STRING& text)
{
    return toUtf8(std::wstring_view(text.Buffer, text.Length / sizeof(wchar_t)));
}

Pid toPid(HANDLE id)
{
    return static_cast<Pid>(std::bit_cast<std::uintptr_t>(id));
}

FileTime bootTime()
{
    constexpr std::chrono::seconds from1601To1970{11'644'473'600};
    const auto clock = systemClock();
    const FileTime measured =
        std::chrono::round<FileTime>(clock->wall().time_since_epoch() - clock->sinceBoot()) + from1601To1970;
    // The system's own figure gives a task the same start in every run, but it may not fit the clock: Wine's is the
    // start of its server.
    SYSTEM_TIMEOFDAY_INFORMATION day{};
    NtQuerySystemInformation(SystemTimeOfDayInformation, &day, sizeof day, nullptr);
    const FileTime stated(day.BootTime.QuadPart);
    return std::chrono::abs(stated - measured) < std::chrono::seconds(1) ? stated : measured;
}

/// Creation times are on the wall clock. The origin is fixed, so that setting that clock changes no identity.
TaskId taskCreatedAt(Pid id, FileTime created)
{
    static const FileTime boot = bootTime();
    return {id, std::chrono::floor<std::chrono::milliseconds>(std::max(created - boot, FileTime{0}))};
}

/// While a process is starting, Wine gives a creation time that lies thousands of years ahead.
bool isSet(FileTime created)
{
    return created < std::chrono::years(2000);
}

struct Times {
    FileTime created;
    TaskTimes used;
};

/// `getTimes` is GetProcessTimes or GetThreadTimes.
Result<Times> readTimes(decltype(&GetProcessTimes) getTimes, HANDLE task)
{
    FILETIME created{};
    FILETIME exited{};
    FILETIME kernel{};
    FILETIME user{};
    if (getTimes(task, &created, &exited, &kernel, &user) == FALSE) {
        return lastWindowsError();
    }
    return Times{FileTime(std::bit_cast<std::int64_t>(created)), {toNanoseconds(user), toNanoseconds(kernel)}};
}

ListedProcess listedProcess(const SYSTEM_PROCESS_INFORMATION& entry)
{
    const VM_COUNTERS& memory = entry.VirtualMemoryCounters;
    ListedProcess process{
        .id = taskCreatedAt(toPid(entry.UniqueProcessId), FileTime(entry.CreateTime.QuadPart)),
        .parent = toPid(entry.InheritedFromUniqueProcessId),
        .name = textOf(entry.ImageName),
        .cpu = FileTime(entry.UserTime.QuadPart + entry.KernelTime.QuadPart),
        .workingSet = static_cast<std::int64_t>(memory.WorkingSetSize),
        .peakWorkingSet = static_cast<std::int64_t>(memory.PeakWorkingSetSize),
        // Both are in bytes and the same, but Wine fills in only the second.
        .privateBytes = static_cast<std::int64_t>(std::max(entry.PrivatePageCount, memory.PagefileUsage)),
        .threads = std::vector<Pid>(entry.NumberOfThreads),
    };
    const auto* threads = reinterpret_cast<const SYSTEM_THREADS*>(&entry + 1);
    std::transform(threads, threads + entry.NumberOfThreads, process.threads.begin(),
                   [](const SYSTEM_THREADS& thread) { return toPid(thread.ClientId.UniqueThread); });
    return process;
}

/// From the process's own memory, which takes more permission.
std::string commandLineInMemory(Pid pid)
{
    const Handle process(OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION | PROCESS_VM_READ, FALSE, pid));
    const auto read = [&](const void* from, void* to, std::size_t size) {
        return ReadProcessMemory(process.get(), from, to, size, nullptr) != FALSE;
    };
    PROCESS_BASIC_INFORMATION basics{};
    PEB block{};
    RTL_USER_PROCESS_PARAMETERS parameters{};
    if (!process ||
        !NT_SUCCESS(
            NtQueryInformationProcess(process.get(), ProcessBasicInformation, &basics, sizeof basics, nullptr)) ||
        !read(basics.PebBaseAddress, &block, sizeof block) ||
        !read(block.ProcessParameters, &parameters, sizeof parameters)) {
        return {};
    }
    std::wstring line(parameters.CommandLine.Length / sizeof(wchar_t), L'\0');
    return read(parameters.CommandLine.Buffer, line.data(), line.size() * sizeof(wchar_t)) ? toUtf8(line) : "";
}

} // namespace

Result<TaskList> listTasks()
{
    static std::atomic<std::size_t> room = 65536; // A call that lacks room costs as much as one that succeeds.
    std::vector<std::byte> buffer(room);
    ULONG needed = 0;
    NTSTATUS status = 0;
    while ((status = NtQuerySystemInformation(SystemProcessInformation, buffer.data(),
                                              static_cast<ULONG>(buffer.size()), &needed)) == lengthMismatch) {
        buffer.resize(room = std::max<std::size_t>(needed, buffer.size()) * 3 / 2);
    }
    if (!NT_SUCCESS(status)) {
        return errorFor(status);
    }
    TaskList list;
    for (const std::byte* next = buffer.data(); next != nullptr;) {
        const auto& entry = *reinterpret_cast<const SYSTEM_PROCESS_INFORMATION*>(next);
        next = entry.NextEntryOffset != 0 ? next + entry.NextEntryOffset : nullptr;
        // Process 0 stands for idle time.
        if (entry.UniqueProcessId != nullptr && entry.NumberOfThreads > 0 &&
            isSet(FileTime(entry.CreateTime.QuadPart))) {
            list.processes.push_back(listedProcess(entry));
        }
    }
    std::ranges::sort(list.processes, {}, &ListedProcess::id);
    return list;
}

Result<ProcessHandle> ProcessHandle::open(Pid pid)
{
    HANDLE handle = OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION | SYNCHRONIZE, FALSE, pid);
    if (handle == nullptr) {
        return openingError();
    }
    ProcessHandle process;
    process.handle_.reset(handle, CloseHandle);
    PROCESS_BASIC_INFORMATION basics{};
    const NTSTATUS status = NtQueryInformationProcess(handle, ProcessBasicInformation, &basics, sizeof basics, nullptr);
    const auto times = readTimes(GetProcessTimes, handle);
    if (!NT_SUCCESS(status) || !times) {
        return times ? errorFor(status) : times.error();
    }
    // OpenProcess ignores an id's two lowest bits.
    if (static_cast<Pid>(basics.UniqueProcessId) != pid || !isSet(times->created)) {
        return std::make_error_code(std::errc::no_such_process);
    }
    process.id_ = taskCreatedAt(pid, times->created);
    process.parent_ = static_cast<Pid>(basics.InheritedFromUniqueProcessId);
    return process;
}

bool ProcessHandle::exited() const
{
    return WaitForSingleObject(handle_.get(), 0) == WAIT_OBJECT_0;
}

Result<TaskTimes> ProcessHandle::times() const
{
    // Wine answers with the times of the caller (ProcessTimes in its dlls/ntdll/unix/process.c).
    if (optionalFunction<const char*()>(L"ntdll.dll", "wine_get_version") != nullptr) {
        return std::make_error_code(std::errc::function_not_supported);
    }
    const auto times = readTimes(GetProcessTimes, handle_.get());
    return times ? Result(times->used) : times.error();
}

Result<std::vector<int>> ProcessHandle::groups() const
{
    alignas(4) std::array<USHORT, 64> groups{};
    auto count = static_cast<USHORT>(groups.size());
    if (GetProcessGroupAffinity(handle_.get(), &count, groups.data()) == FALSE) {
        return lastWindowsError();
    }
    return std::vector<int>(groups.begin(), groups.begin() + count);
}

std::string ProcessHandle::name() const
{
    std::wstring path(UNICODE_STRING_MAX_CHARS, L'\0');
    auto length = static_cast<DWORD>(path.size());
    if (QueryFullProcessImageNameW(handle_.get(), PROCESS_NAME_NATIVE, path.data(), &length) == FALSE) {
        return {};
    }
    path.resize(length);
    return toUtf8(path.substr(path.rfind(L'\\') + 1));
}

std::string ProcessHandle::commandLine() const
{
    constexpr auto commandLineInformation = static_cast<PROCESSINFOCLASS>(60); // Since Windows 8.1.
    std::vector<std::byte> buffer(sizeof(UNICODE_STRING) + UNICODE_STRING_MAX_BYTES);
    if (NT_SUCCESS(NtQueryInformationProcess(handle_.get(), commandLineInformation, buffer.data(),
                                             static_cast<ULONG>(buffer.size()), nullptr))) {
        return textOf(*reinterpret_cast<const UNICODE_STRING*>(buffer.data()));
    }
    return commandLineInMemory(id_.id);
}

Result<ThreadHandle> ThreadHandle::open(Pid process, Pid thread)
{
    HANDLE handle = OpenThread(THREAD_QUERY_LIMITED_INFORMATION | SYNCHRONIZE, FALSE, thread);
    if (handle == nullptr) {
        return openingError();
    }
    ThreadHandle opened;
    opened.handle_.reset(handle, CloseHandle);
    const auto times = readTimes(GetThreadTimes, handle);
    if (!times) {
        return times.error();
    }
    if (static_cast<Pid>(GetProcessIdOfThread(handle)) != process) {
        return std::make_error_code(std::errc::no_such_process);
    }
    opened.id_ = taskCreatedAt(thread, times->created);
    return opened;
}

bool ThreadHandle::exited() const
{
    return WaitForSingleObject(handle_.get(), 0) == WAIT_OBJECT_0;
}

Result<TaskTimes> ThreadHandle::times() const
{
    const auto times = readTimes(GetThreadTimes, handle_.get());
    return times ? Result(times->used) : times.error();
}

Result<std::uint64_t> ThreadHandle::cycles() const
{
    ULONG64 cycles = 0;
    if (QueryThreadCycleTime(handle_.get(), &cycles) == FALSE) {
        return GetLastError() == ERROR_CALL_NOT_IMPLEMENTED ? std::make_error_code(std::errc::function_not_supported)
                                                            : lastWindowsError();
    }
    return cycles;
}

Result<GroupMask> ThreadHandle::affinity() const
{
    GROUP_AFFINITY affinity{};
    if (GetThreadGroupAffinity(handle_.get(), &affinity) == FALSE) {
        return lastWindowsError();
    }
    return GroupMask{affinity.Group, affinity.Mask};
}

std::string ThreadHandle::name() const
{
    // Windows 10 before 1607 lacks it, and Server 2016 has it in KernelBase only.
    static const auto getDescription =
        optionalFunction<HRESULT WINAPI(HANDLE, PWSTR*)>(L"kernelbase.dll", "GetThreadDescription");
    PWSTR text = nullptr;
    if (getDescription == nullptr || FAILED(getDescription(handle_.get(), &text))) {
        return {};
    }
    const std::unique_ptr<void, decltype(&LocalFree)> owner(text, LocalFree);
    return toUtf8(text);
}

} // namespace loadline

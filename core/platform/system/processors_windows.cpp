#include "core/platform/system/processors.h"

#include "core/platform/system/win32_windows.h"

#include <fmt/format.h>

#include <array>

#include <winternl.h>

// ntdll has these, but MinGW's headers do not.
extern "C" NTSTATUS NTAPI NtQuerySystemInformationEx(SYSTEM_INFORMATION_CLASS, void*, ULONG, void*, ULONG, ULONG*);
extern "C" NTSTATUS NTAPI RtlGetVersion(RTL_OSVERSIONINFOW*);

namespace loadline {
namespace {

using FileTime = std::chrono::duration<std::int64_t, std::ratio<1, 10'000'000>>;

} // namespace

Result<ProcessorLayout> readProcessorLayout()
{
    using Entry = SYSTEM_LOGICAL_PROCESSOR_INFORMATION_EX;
    std::vector<std::byte> buffer;
    DWORD size = 0;
    while (GetLogicalProcessorInformationEx(RelationAll, reinterpret_cast<Entry*>(buffer.data()), &size) == FALSE) {
        if (GetLastError() != ERROR_INSUFFICIENT_BUFFER) {
            return lastWindowsError();
        }
        buffer.resize(size);
    }
    ProcessorLayout layout;
    for (DWORD offset = 0; offset < size;) {
        const auto& entry = *reinterpret_cast<const Entry*>(buffer.data() + offset);
        offset += entry.Size;
        layout.topology.cores += entry.Relationship == RelationProcessorCore ? 1 : 0;
        layout.topology.packages += entry.Relationship == RelationProcessorPackage ? 1 : 0;
        layout.topology.numaNodes += entry.Relationship == RelationNumaNode ? 1 : 0;
        if (entry.Relationship == RelationGroup) {
            const PROCESSOR_GROUP_INFO* groups = entry.Group.GroupInfo;
            for (WORD group = 0; group < entry.Group.ActiveGroupCount; ++group) {
                layout.groups.push_back(groups[group].ActiveProcessorMask);
            }
        }
    }
    return layout;
}

Result<std::vector<ProcessorTimes>> readProcessorTimes()
{
    constexpr auto kind = SystemProcessorPerformanceInformation;
    std::vector<ProcessorTimes> times;
    const WORD groups = GetActiveProcessorGroupCount();
    for (WORD group = 0; group < groups; ++group) {
        std::array<SYSTEM_PROCESSOR_PERFORMANCE_INFORMATION, MAXIMUM_PROC_PER_GROUP> cpus{};
        const ULONG room = GetActiveProcessorCount(group) * sizeof cpus[0];
        ULONG size = 0;
        // The plain call covers the calling thread's group only. Wine has no other.
        const NTSTATUS status = groups == 1
                                    ? NtQuerySystemInformation(kind, cpus.data(), room, &size)
                                    : NtQuerySystemInformationEx(kind, &group, sizeof group, cpus.data(), room, &size);
        if (!NT_SUCCESS(status)) {
            SetLastError(RtlNtStatusToDosError(status));
            return lastWindowsError();
        }
        for (const auto& cpu : std::span(cpus).first(size / sizeof cpus[0])) {
            const FileTime idle(cpu.IdleTime.QuadPart); // The kernel time includes it.
            times.push_back({FileTime(cpu.KernelTime.QuadPart + cpu.UserTime.QuadPart) - idle, idle});
        }
    }
    return times;
}

Result<PhysicalMemory> readPhysicalMemory()
{
    MEMORYSTATUSEX status{};
    status.dwLength = sizeof status;
    if (GlobalMemoryStatusEx(&status) == FALSE) {
        return lastWindowsError();
    }
    return PhysicalMemory{status.ullTotalPhys, status.ullAvailPhys};
}

std::string windowsVersion()
{
    // GetVersionEx would tell only the newest version that the program's manifest names.
    RTL_OSVERSIONINFOW version{};
    version.dwOSVersionInfoSize = sizeof version;
    RtlGetVersion(&version);
    const auto wineVersion = optionalFunction<const char*()>(L"ntdll.dll", "wine_get_version");
    return fmt::format("Windows {}.{}.{}{}", version.dwMajorVersion, version.dwMinorVersion, version.dwBuildNumber,
                       wineVersion != nullptr ? fmt::format(", Wine {}", wineVersion()) : "");
}

} // namespace loadline

// family.exe ROLE: processes and threads of a known load. Each process writes ROLE.pid, and waits for ROLE.stop.
//   parent   starts a child, and two threads that each use a fixed amount of CPU time and leave it in TID.thread
//   child    starts a leaf
//   leaf     touches 96 MiB and gives 64 back, on the first CPU only
#include <windows.h>

#include <bit>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <string>
#include <thread>
#include <vector>

namespace {

constexpr std::size_t mebibyte = 1 << 20;

void waitForFile(const std::string& name)
{
    while (GetFileAttributesA(name.c_str()) == INVALID_FILE_ATTRIBUTES) {
        Sleep(50);
    }
}

void start(const std::string& role)
{
    std::string path(MAX_PATH, '\0');
    GetModuleFileNameA(nullptr, path.data(), MAX_PATH);
    std::string line = "family " + role;
    STARTUPINFOA startup{.cb = sizeof startup};
    PROCESS_INFORMATION started{};
    if (CreateProcessA(path.c_str(), line.data(), nullptr, nullptr, TRUE, 0, nullptr, nullptr, &startup, &started) ==
        0) {
        ExitProcess(1);
    }
    CloseHandle(started.hThread);
    CloseHandle(started.hProcess);
}

void* touch(std::size_t bytes)
{
    return std::memset(VirtualAlloc(nullptr, bytes, MEM_COMMIT | MEM_RESERVE, PAGE_READWRITE), 1, bytes);
}

void compute()
{
    for (volatile int step = 0; step < 2'000'000;) {
        step = step + 1;
    }
}

void faultPages()
{
    for (int round = 0; round < 8; ++round) {
        auto* pages = static_cast<volatile char*>(VirtualAlloc(nullptr, mebibyte, MEM_COMMIT, PAGE_READWRITE));
        for (std::size_t at = 0; at < mebibyte; at += 4096) {
            pages[at] = 1;
        }
        VirtualFree(const_cast<char*>(pages), 0, MEM_RELEASE);
    }
}

/// Ends once there is a file threads.stop.
void work(const wchar_t* name, void (*step)(), double seconds)
{
    std::bit_cast<HRESULT(WINAPI*)(HANDLE, PCWSTR)>(
        GetProcAddress(GetModuleHandleW(L"kernelbase.dll"), "SetThreadDescription"))(GetCurrentThread(), name);
    double user = 0;
    double kernel = 0;
    while (user + kernel < seconds) {
        step();
        FILETIME unused{};
        FILETIME inKernel{};
        FILETIME inUser{};
        GetThreadTimes(GetCurrentThread(), &unused, &unused, &inKernel, &inUser);
        user = static_cast<double>(std::bit_cast<std::int64_t>(inUser)) / 1e7;
        kernel = static_cast<double>(std::bit_cast<std::int64_t>(inKernel)) / 1e7;
    }
    std::FILE* report = std::fopen((std::to_string(GetCurrentThreadId()) + ".thread").c_str(), "w");
    std::fprintf(report, "%f %f\n", user, kernel);
    std::fclose(report);
    waitForFile("threads.stop");
}

} // namespace

int main(int count, char** arguments)
{
    const std::string role = count == 2 ? arguments[1] : "";
    std::vector<std::jthread> threads;
    if (role == "parent") {
        start("child");
        threads.emplace_back(work, L"sums \u03a3", compute, 0.6);
        threads.emplace_back(work, L"faults", faultPages, 0.3);
    } else if (role == "child") {
        start("leaf");
    } else {
        SetProcessAffinityMask(GetCurrentProcess(), 1);
        touch(32 * mebibyte);
        VirtualFree(touch(64 * mebibyte), 0, MEM_RELEASE);
    }
    std::FILE* report = std::fopen((role + ".pid").c_str(), "w");
    std::fprintf(report, "%lu\n", GetCurrentProcessId());
    std::fclose(report);
    waitForFile(role + ".stop");
}

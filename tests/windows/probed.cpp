// A program with a probe, and built as a DLL, its plug-in. It counts, prints its id and memory figures, waits for a
// line and counts again.
#include "core/sdk/loadline_probe.h"

#include <vector>

extern "C" __declspec(dllexport) void countInPlugin()
{
    loadline::operation(5000);
}

int main()
{
    SetLastError(42);
    loadline::operation(11);
    if (GetLastError() != 42) {
        return 1;
    }
    loadline::checkpoint("löad");
    loadline::value("loss", -0.125);
    loadline::pending(3);
    const auto before = loadline::memory();
    const std::vector<char> held(64 << 20, 1);
    const auto after = loadline::memory();
    const auto show = [](std::optional<std::uint64_t> bytes) { return bytes ? std::to_string(*bytes) : "none"; };
    std::printf("%lu %s %s %s %s %s %d\n", GetCurrentProcessId(), show(before.resident).c_str(),
                show(after.resident).c_str(), show(after.peakResident).c_str(), show(after.privateFootprint).c_str(),
                show(after.heapUsed).c_str(), held[std::rand()]);
    std::fflush(stdout);
    if (const auto count = GetProcAddress(LoadLibraryA("probed-plugin.dll"), "countInPlugin")) {
        reinterpret_cast<void (*)()>(count)();
    }

    std::getchar();
    loadline::checkpoint("save");
    loadline::operation(700);
    loadline::sync();
}

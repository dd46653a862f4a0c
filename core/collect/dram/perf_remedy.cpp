#include "core/collect/dram/perf_remedy.h"

#include "core/model/text.h"

#include <fmt/format.h>

namespace loadline {
namespace {

/// Debian's kernels want CAP_SYS_ADMIN from level 3 on, and Ubuntu's from level 4. Others take these levels for 2,
/// unless they carry the same patch. It is the kernel that counts, which in a container /etc/os-release does not tell.
std::string capabilityAdvice(const FileRoot& root, int level)
{
    const std::string kernel = root.read("/proc/version").valueOr("");
    const auto builtBy = [&](std::string_view name) { return kernel.find(name) != std::string::npos; };
    if (level <= (builtBy("Ubuntu") ? 3 : 2)) {
        return "CAP_PERFMON is also enough at this level.";
    }
    const std::string_view who = builtBy("Ubuntu")   ? "Ubuntu's kernel ignores"
                                 : builtBy("Debian") ? "Debian's kernel ignores"
                                                     : "Some kernels ignore";
    return fmt::format("{} CAP_PERFMON at level {}; it works at level 2.", who, level);
}

} // namespace

Gap machineWidePerfDenied(const FileRoot& root)
{
    // Machine-wide events need level 0 or less, or a capability (perf_event_open(2)).
    const auto level = parseNumber<int>(root.read("/proc/sys/kernel/perf_event_paranoid").valueOr(""));
    if (!level || *level <= 0) {
        return {GapReason::Denied, "the kernel refused perf_event_open",
                "Use Enable in the window or --dram-sudo on the command line; a container also needs CAP_PERFMON and "
                "a seccomp profile that allows the call."};
    }
    return {GapReason::Denied, fmt::format("perf_event_paranoid is {}", *level),
            "Use Enable in the window or --dram-sudo on the command line, or run \"sudo sysctl "
            "kernel.perf_event_paranoid=0\", which lets every user count machine-wide events. " +
                capabilityAdvice(root, *level)};
}

} // namespace loadline

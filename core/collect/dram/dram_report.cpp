#include "core/collect/dram/dram_report.h"

#include "core/collect/dram/perf_remedy.h"

#include <fmt/format.h>

#include <set>

namespace loadline {

Gap unavailableGap(const FileRoot& root, std::span<const DramCounter> counters, std::error_code error)
{
    if (counters.empty()) {
        return {GapReason::Unsupported, "this machine has no uncore_imc_N memory-controller counters",
                "Measure on an Intel server, outside a virtual machine."};
    }
    if (!error) {
        return {GapReason::Unsupported, "the kernel describes no usable cas_count events for uncore_imc_N",
                "If this is a server, a newer kernel may describe them."};
    }
    if (isDenial(error)) {
        return machineWidePerfDenied(root);
    }
    if (error == std::errc::function_not_supported) {
        return {GapReason::Unsupported, "the kernel has no perf_event_open"};
    }
    return {GapReason::Failed, "cannot open the memory-controller counters: " + error.message(),
            error == std::errc::too_many_files_open ? "Raise the limit on open files (ulimit -n)." : ""};
}

Gap coverageGap(std::size_t answered, std::size_t expected)
{
    if (answered == 0) {
        return {GapReason::Failed, "no memory-controller counter answered"};
    }
    return {GapReason::Partial, fmt::format("only {} of {} memory-controller counters answered", answered, expected)};
}

SourceStatus workingDramStatus(std::span<const DramCounter> counters)
{
    std::set<std::optional<int>> sockets;
    for (const DramCounter& counter : counters) {
        sockets.insert(counter.socket);
    }
    return SourceStatus::working("dram", fmt::format("{} uncore_imc counters on {} socket{}", counters.size(),
                                                     sockets.size(), sockets.size() == 1 ? "" : "s"));
}

} // namespace loadline

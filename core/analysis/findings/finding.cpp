#include "core/analysis/findings/finding.h"

#include "core/analysis/findings/growth.h"
#include "core/analysis/findings/rule.h"
#include "core/model/units.h"

#include <fmt/format.h>

namespace loadline {
namespace {

struct Entry {
    std::string_view id;
    Rule* check;
    Nanoseconds needs = std::chrono::seconds{5};
};

/// The most telling first.
const std::vector<Entry> rules{
    // Rules of the GPU and DRAM.
    {"gpu-starved", gpuStarved},
    {"gpu-imbalance", gpuImbalance},
    {"gpu-throttled", gpuThrottled},
    {"gpu-memory-growth", gpuMemoryGrowth, shortestGrowth},
    {"gpu-memory-pressure", gpuMemoryPressure},
    {"gpu-bound", gpuBound},
    {"dram-bound", dramBound},

    // Rules of the CPU, disk and memory.
    {"cpu-quota", cpuQuota},
    {"cpu-contention", cpuContention},
    {"io-bound", ioBound},
    {"single-thread-bound", singleThreadBound},
    {"memory-growth", memoryGrowth, shortestGrowth},
};

/// A recording of 5 s may end a tick short of that.
constexpr std::chrono::milliseconds slack{300};

} // namespace

std::size_t ruleCount()
{
    return rules.size();
}

std::optional<Findings> findIn(const Snapshot& snapshot, TimeRange range, const std::stop_token& stop)
{
    const Scope scope(snapshot, range, stop);
    Findings findings;
    for (const Entry& rule : rules) {
        Verdict verdict = scope.range().length() + slack < rule.needs
                              ? Verdict::cannotCheck(fmt::format("it needs {} of data", formatDuration(rule.needs)))
                              : rule.check(scope);
        if (scope.stopped()) {
            return std::nullopt;
        }
        for (Finding& finding : verdict.found) {
            finding.id = rule.id;
            findings.found.push_back(std::move(finding));
        }
        if (!verdict.unchecked.empty()) {
            findings.unchecked.push_back({std::string(rule.id), std::move(verdict.unchecked)});
        }
    }
    return findings;
}

} // namespace loadline

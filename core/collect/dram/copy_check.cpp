#include "core/collect/dram/copy_check.h"

#include <algorithm>
#include <array>

namespace loadline {
namespace {

constexpr double tolerance = 0.15;
/// Other traffic above this share of the copy's could, by changing, explain a difference.
constexpr double quietShare = 0.25;

struct Expectation {
    MetricId metric;
    Reading Bandwidth::* reading;
    double least; ///< For each byte copied.
    double most;
};

/// An ordinary store first reads its cache line (write-allocate) and a streaming store does not. Which of them memcpy
/// uses depends on the CPU and the C library.
constexpr std::array expectations{Expectation{"dram.read", &Bandwidth::read, 1, 2},
                                  Expectation{"dram.write", &Bandwidth::write, 1, 1},
                                  Expectation{"dram.total", &Bandwidth::total, 2, 3}};

} // namespace

std::string_view nameOf(CopyCheck::Verdict verdict)
{
    constexpr auto names = std::to_array<std::string_view>({"agree", "disagree", "inconclusive", "unchecked"});
    return names.at(static_cast<std::size_t>(verdict));
}

CopyCheck checkCounters(double copyRate, bool beyondCache, const Bandwidth& idle, const Bandwidth& busy)
{
    using enum CopyCheck::Verdict;
    for (const Gap* gap : {busy.total.gap(), idle.total.gap()}) {
        if (gap != nullptr) {
            return {Unchecked, describe(*gap)};
        }
    }
    std::vector<TrafficCheck> traffic;
    for (const auto& [metric, reading, least, most] : expectations) {
        const auto before = (idle.*reading).value();
        const auto during = (busy.*reading).value();
        if (before && during) {
            const double ratio = (*during - *before) / copyRate;
            traffic.push_back({metric, *during, *before, least * copyRate, most * copyRate,
                               ratio >= least * (1 - tolerance) && ratio <= most * (1 + tolerance)});
        }
    }
    if (std::ranges::all_of(traffic, &TrafficCheck::agrees)) {
        return {Agree, "they saw the copy's traffic, to within 15 %", traffic};
    }
    if (*idle.total.value() > quietShare * 2 * copyRate) {
        return {Inconclusive, "other programs are using too much bandwidth; try again on a quiet machine", traffic};
    }
    if (!beyondCache) {
        return {Inconclusive, "the buffers are too small to keep the copy out of the cache", traffic};
    }
    return {Disagree, "they are more than 15 % off the copy's traffic", traffic};
}

} // namespace loadline

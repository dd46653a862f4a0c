#include "core/collect/dram/resctrl.h"

#include "core/collect/dram/bandwidth.h"
#include "core/collect/read_failure.h"
#include "core/model/text.h"

#include <fmt/format.h>

namespace loadline {
namespace {

constexpr std::string_view folder = "/sys/fs/resctrl";
constexpr double ceiling = 2e12; ///< Bytes a second, far above what one L3 cache's memory can move.

/// The root group leaves out the other control groups, and each includes its own monitoring groups.
std::vector<std::string> counterPaths(const FileRoot& root, const std::vector<std::string>& entries)
{
    std::vector<std::string> groups{fmt::format("{}/mon_data", folder)};
    for (const std::string& entry : entries) {
        if (entry != "info" && entry != "mon_data" && entry != "mon_groups") {
            groups.push_back(fmt::format("{}/{}/mon_data", folder, entry));
        }
    }
    std::vector<std::string> paths;
    for (const std::string& group : groups) {
        for (const std::string& domain : root.list(group).valueOr({})) {
            std::string path = fmt::format("{}/{}/mbm_total_bytes", group, domain);
            if (domain.starts_with("mon_L3_") && root.exists(path)) {
                paths.push_back(std::move(path));
            }
        }
    }
    return paths;
}

} // namespace

void ResctrlTotal::open(const FileRoot& root, Nanoseconds now)
{
    entries_ = root.list(folder).valueOr({});
    counters_.clear();
    for (std::string& path : counterPaths(root, entries_)) {
        counters_.push_back({KeptFile(std::move(path)), std::nullopt});
    }
    advance(root, now);
}

Reading ResctrlTotal::measure(const FileRoot& root, Nanoseconds now)
{
    if (root.list(folder).valueOr({}) != entries_) {
        open(root, now);
        return Gap{GapReason::Partial, "the resctrl groups changed", {}};
    }
    return advance(root, now);
}

Reading ResctrlTotal::advance(const FileRoot& root, Nanoseconds now)
{
    const double seconds = toSeconds(now - std::exchange(readAt_, now));
    double total = 0;
    std::optional<Gap> gap;
    for (Counter& counter : counters_) {
        const auto text = counter.file.read(root, buffer_);
        const auto before = std::exchange(counter.bytes, text ? parseNumber<std::uint64_t>(*text) : std::nullopt);
        if (!text) {
            gap = gapForRead("resctrl's mbm_total_bytes", text.error());
        } else if (!counter.bytes) { // "Unavailable", "Unassigned" or "Error".
            gap = {GapReason::Failed, fmt::format("a resctrl counter reads \"{}\"", printable(trimmed(*text))), {}};
        } else if (!before || *counter.bytes < *before || seconds <= 0) {
            gap = gap.value_or(Gap{GapReason::Failed, "a resctrl counter started again", {}});
        } else if (const double rate = static_cast<double>(*counter.bytes - *before) / seconds; rate <= ceiling) {
            total += rate;
        } else {
            gap = impossibleJump();
        }
    }
    return gap ? Reading(*gap) : Reading(total, Qualifier::Approximate);
}

} // namespace loadline

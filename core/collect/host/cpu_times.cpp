#include "core/collect/host/cpu_times.h"

#include "core/model/text.h"

#include <algorithm>

namespace loadline {
namespace {

std::optional<CpuTimes> parseLine(std::string_view line)
{
    // Guest time comes after these, and is already part of User and Nice (proc(5)).
    enum Column : std::size_t { User = 1, Nice, System, Idle, IoWait, Irq, SoftIrq, Steal };

    const auto columns = split(line, ' ');
    if (columns.size() <= Idle) {
        return std::nullopt;
    }
    CpuTimes times;
    for (std::size_t column = User; column <= Steal && column < columns.size(); ++column) {
        const auto ticks = parseNumber<std::uint64_t>(columns[column]);
        if (!ticks) {
            return std::nullopt;
        }
        (column == Idle || column == IoWait || column == Steal ? times.idle : times.busy) += *ticks;
        if (column == Steal) {
            times.stolen = ticks;
        }
    }
    return times;
}

Reading shareOf(std::uint64_t ticks, const CpuTimes& before, const CpuTimes& after)
{
    // The iowait column can step back a little (proc(5)).
    const std::uint64_t all = after.busy - before.busy + std::max(after.idle, before.idle) - before.idle;
    if (after.busy < before.busy || all == 0) {
        return Gap{GapReason::Failed, "the counters of /proc/stat did not advance", {}};
    }
    return 100 * static_cast<double>(std::min(ticks, all)) / static_cast<double>(all);
}

} // namespace

std::optional<MachineTimes> parseCpuTimes(std::string_view procStat, bool withCores)
{
    constexpr std::string_view prefix = "cpu";
    const auto lines = split(procStat, '\n');
    const auto whole = !lines.empty() && lines[0].starts_with("cpu ") ? parseLine(lines[0]) : std::nullopt;
    if (!whole) {
        return std::nullopt;
    }
    MachineTimes times{.whole = *whole};
    for (std::size_t index = 1; index < lines.size() && lines[index].starts_with(prefix); ++index) {
        ++times.cpus;
        const std::string_view line = lines[index].substr(prefix.size());
        const auto number = parseNumber<int>(line.substr(0, line.find(' ')));
        if (const auto core = withCores && number ? parseLine(line) : std::nullopt) {
            times.cores.emplace(*number, *core);
        }
    }
    return times;
}

Reading busyShare(const CpuTimes& before, const CpuTimes& after)
{
    return shareOf(after.busy - before.busy, before, after);
}

Reading stolenShare(const CpuTimes& before, const CpuTimes& after)
{
    if (!before.stolen || !after.stolen) {
        return Gap{GapReason::Unsupported, "/proc/stat has no column for stolen time", {}};
    }
    if (*after.stolen < *before.stolen) {
        return Gap{GapReason::Failed, "the hypervisor's count of stolen time stepped back", {}};
    }
    return shareOf(*after.stolen - *before.stolen, before, after);
}

} // namespace loadline

#include "ui/models/threads/thread_heat.h"

#include <algorithm>
#include <bit>

namespace loadline::ui {
namespace {

using namespace std::chrono_literals;

/// A thread's states are reported about once a second, and so reach back over cells that looked complete.
constexpr Nanoseconds timeToSettle = 2s;

/// Series above `highest` came later, and so change only the newest cells.
std::uint64_t fingerprintOf(const HeatSources& sources, SeriesId highest)
{
    std::uint64_t sum = 0;
    for (const auto* list : {&sources.running, &sources.waiting, &sources.disk}) {
        for (const SeriesId series : *list) {
            const std::uint64_t spread = (series + std::uint64_t{1}) * 0x9e3779b97f4a7c15U;
            sum += series <= highest ? spread ^ (spread >> 29U) : 0;
        }
    }
    return sum;
}

/// Adds one series to the cells from `first` up to `end`.
void addSeries(Heat& heat, const Snapshot& snapshot, SeriesId series, float Heat::Cell::* state, std::int64_t first,
               std::int64_t end)
{
    const std::int64_t width = heat.width.count();
    const std::int64_t recordedTo = heat.recordedTo.count();
    const bool leading = state == &Heat::Cell::running;
    const TimeRange range{first * heat.width, end * heat.width - 1ns};
    for (const Summary& summary : snapshot.summaries(series, range, static_cast<int>(end - first))) {
        const std::int64_t to = summary.range.to.count();
        const std::int64_t from = std::min(summary.range.from.count(), to - 1);
        const double share =
            std::min(static_cast<double>(summary.covered.count()) / static_cast<double>(to - from), 1.0);
        const double mean = summary.count > 0 ? summary.mean * share : 0;
        heat.coarse = heat.coarse || (leading && summary.count > 1 && to - from > 3 * width);
        for (std::int64_t index = std::max(from / width, first); index < end && index * width < to; ++index) {
            const std::int64_t cellFrom = index * width;
            const std::int64_t cellTo = std::max(std::min(cellFrom + width, recordedTo), cellFrom + 1);
            const std::int64_t overlap = std::min(to, cellTo) - std::max(from, cellFrom);
            Heat::Cell& cell = heat.cells[static_cast<std::size_t>(index - heat.first)];
            cell.*state +=
                static_cast<float>(mean * static_cast<double>(overlap) / static_cast<double>(cellTo - cellFrom));
            cell.measured = cell.measured || (leading && summary.count > 0);
            cell.gap = cell.gap || summary.hasGap;
        }
    }
}

} // namespace

const Heat::Cell* Heat::at(Nanoseconds time) const
{
    const std::int64_t index = time / width - first;
    return time >= 0ns && index >= 0 && index < std::ssize(cells) ? &cells[static_cast<std::size_t>(index)] : nullptr;
}

Heat measureHeat(const Snapshot& snapshot, const HeatSources& sources, TimeRange view, int columns, const Heat& earlier,
                 const std::stop_token& stop)
{
    const TimeRange extent = snapshot.extent();
    const auto& declared = snapshot.directory()->series();
    Heat heat;
    heat.width =
        Nanoseconds(std::bit_ceil(static_cast<std::uint64_t>(view.length().count() / std::max(columns - 1, 1) + 1)));
    heat.first = std::max(view.from, extent.from) / heat.width;
    heat.recordedTo = extent.to;
    heat.highestSeries = declared.empty() ? 0 : declared.rbegin()->first;
    heat.fingerprint = fingerprintOf(sources, heat.highestSeries);
    const std::int64_t end = std::max(std::min(view.to, extent.to) / heat.width + 1, heat.first);
    heat.cells.resize(static_cast<std::size_t>(end - heat.first));

    std::int64_t keptFrom = end;
    std::int64_t keptTo = end;
    if (earlier.width == heat.width && !earlier.coarse &&
        earlier.fingerprint == fingerprintOf(sources, earlier.highestSeries)) {
        const std::int64_t settled =
            earlier.recordedTo == extent.to ? end : (earlier.recordedTo - timeToSettle) / heat.width;
        keptFrom = std::clamp(earlier.first, heat.first, end);
        keptTo = std::clamp(std::min(earlier.first + std::ssize(earlier.cells), settled), keptFrom, end);
    }
    if (keptFrom < keptTo) {
        std::copy_n(earlier.cells.begin() + (keptFrom - earlier.first), keptTo - keptFrom,
                    heat.cells.begin() + (keptFrom - heat.first));
    }
    const auto add = [&](const std::vector<SeriesId>& list, float Heat::Cell::* state) {
        for (const auto& [from, to] : {std::pair(heat.first, keptFrom), std::pair(keptTo, end)}) {
            for (auto series = list.begin(); from < to && series != list.end() && !stop.stop_requested(); ++series) {
                addSeries(heat, snapshot, *series, state, from, to);
            }
        }
    };
    add(sources.running, &Heat::Cell::running);
    add(sources.waiting, &Heat::Cell::waiting);
    add(sources.disk, &Heat::Cell::disk);
    return heat;
}

} // namespace loadline::ui

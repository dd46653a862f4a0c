#include "ui/models/processes/process_history.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace loadline::ui {
namespace {

std::optional<ProcessColumn> columnOf(const SeriesInfo& series)
{
    static const std::map<const Metric*, ProcessColumn> columns{
        {&metric("process.cpu"), ProcessColumn::Cpu},
        {&metric("process.memory.rss"), ProcessColumn::Memory},
        {&metric("process.gpu.utilization"), ProcessColumn::Gpu},
        {&metric("process.gpu.memory"), ProcessColumn::GpuMemory}};
    const auto found = columns.find(series.metric);
    return found != columns.end() && series.subject.part.empty() ? std::optional(found->second) : std::nullopt;
}

/// As in the list of the present: memory on all devices, the busiest device, and a lower bound beside a gap.
void combine(std::optional<Reading>& total, const Reading& reading, ProcessColumn column)
{
    const auto before = total ? total->value() : std::nullopt;
    const auto value = reading.value();
    if (!total) {
        total = reading;
    } else if (before && value) {
        total = Reading(column == ProcessColumn::GpuMemory ? *before + *value : std::max(*before, *value),
                        std::max(total->qualifier(), reading.qualifier()));
    } else if (before || value) {
        total = Reading(before ? *before : *value, Qualifier::LowerBound);
    }
}

} // namespace

void ProcessHistory::present(SnapshotPtr snapshot)
{
    if (!snapshot || (snapshot_ && snapshot->extent().to < snapshot_->extent().to)) {
        return;
    }
    if (!snapshot_ || snapshot->directory() != snapshot_->directory()) {
        indexSeries(*snapshot->directory());
    }
    snapshot_ = std::move(snapshot);
}

void ProcessHistory::indexSeries(const Directory& directory)
{
    const auto& all = directory.series();
    auto next = all.lower_bound(unseen_);
    // The history forgets exited processes, and brings them back for a view that is zoomed in.
    if (std::exchange(seriesCount_, all.size()) + static_cast<std::size_t>(std::distance(next, all.end())) !=
            all.size() ||
        !std::ranges::includes(std::views::keys(directory.processes()), std::views::keys(series_))) {
        series_.clear();
        next = all.begin();
    }
    for (; next != all.end(); ++next) {
        if (const auto column = columnOf(next->second)) {
            series_[next->second.subject.process].push_back({*column, next->first});
        }
        unseen_ = next->first + 1;
    }
}

std::vector<SeriesId> ProcessHistory::seriesOf(TaskId process, ProcessColumn column) const
{
    std::vector<SeriesId> ids;
    if (const auto found = series_.find(process); found != series_.end()) {
        for (const Series& series : found->second) {
            if (series.column == column) {
                ids.push_back(series.id);
            }
        }
    }
    return ids;
}

std::optional<Reading> ProcessHistory::readingAt(SeriesId series, Nanoseconds time) const
{
    const auto point = snapshot_->at(series, time);
    // A sample stands in until the next is due. If none came, the process had left the top ten.
    const bool ended = point && point->time < time && snapshot_->extent().to - point->time > 2 * point->span;
    return point && !ended ? std::optional(point->reading) : std::nullopt;
}

std::optional<Reading> ProcessHistory::at(TaskId process, ProcessColumn column, Nanoseconds time) const
{
    std::optional<Reading> total;
    for (const SeriesId series : seriesOf(process, column)) {
        if (const auto reading = readingAt(series, time)) {
            combine(total, *reading, column);
        }
    }
    return total;
}

std::optional<Reading> ProcessHistory::peak(TaskId process, ProcessColumn column) const
{
    std::optional<Reading> total;
    for (const SeriesId series : seriesOf(process, column)) {
        if (const Summary all = snapshot_->statistics(series, TimeRange::everything()); all.count > 0) {
            // The peaks on several devices need not have come together.
            const bool summed = total && column == ProcessColumn::GpuMemory;
            combine(total, Reading(all.maximum, summed ? Qualifier::Approximate : all.qualifier), column);
        }
    }
    return total;
}

std::optional<Nanoseconds> ProcessHistory::watchedFor(TaskId process) const
{
    const ProcessInfo* info = snapshot_ ? snapshot_->directory()->process(process) : nullptr;
    if (info == nullptr || !info->watched) {
        return std::nullopt;
    }
    Nanoseconds length{};
    for (const SeriesId series : seriesOf(process, ProcessColumn::Cpu)) {
        length += snapshot_->lifetime(series).value_or(TimeRange{}).length();
    }
    return length;
}

std::vector<const ProcessInfo*> ProcessHistory::recordedAt(Nanoseconds time) const
{
    std::vector<const ProcessInfo*> recorded;
    for (const auto& [process, all] : series_) {
        const auto covers = [&](const Series& series) { return readingAt(series.id, time).has_value(); };
        if (const ProcessInfo* info =
                std::ranges::any_of(all, covers) ? snapshot_->directory()->process(process) : nullptr) {
            recorded.push_back(info);
        }
    }
    return recorded;
}

} // namespace loadline::ui

#include "core/analysis/findings/memory_history.h"

#include "core/analysis/findings/names.h"

#include <algorithm>
#include <array>

namespace loadline {
namespace {

constexpr HistoryLimits trendLimits{.memory = std::size_t{1} << 20, .exitedTasks = 500};
constexpr std::size_t minKeptLimit = 1000;

constexpr auto trendMetrics = std::to_array<MetricId>({
    "memory.available",
    "process.memory.private",
    "process.memory.hugetlb",
    "tree.memory.tmpfs",
    "tree.memory.tmpfs.unattributed",
    "tree.memory.anonymous",
    "tree.memory.pss.anonymous",
    "tree.memory.limit",
    "process.gpu.memory",
    "process.gpu.memory.system",
    // For memoryPoolOf().
    "gpu.memory.used",
    "gpu.memory.free",
    "gpu.memory.total",
    "gpu.memory.system.used",
    "gpu.memory.system.total",
    "gpu.memory.activity",
    "gpu.clock",
});

} // namespace

MemoryRecorder::MemoryRecorder(const Recording& recording) : history_(recording, trendLimits), keptLimit_(minKeptLimit)
{
}

void MemoryRecorder::append(const Frame& frame)
{
    if (kept_.size() > keptLimit_) {
        const auto directory = history_.snapshot()->directory();
        std::erase_if(kept_, [&](SeriesId id) { return directory->series(id) == nullptr; });
        keptLimit_ = std::max(minKeptLimit, 2 * kept_.size());
    }
    const auto kept = std::make_shared<Frame>();
    kept->time = frame.time;
    kept->devices = frame.devices;
    kept->processes = frame.processes;
    for (const SeriesInfo& series : frame.series) {
        if (std::ranges::count(trendMetrics, series.metric->id) > 0) {
            kept->series.push_back(series);
            kept_.insert(series.id);
        }
    }
    std::ranges::copy_if(frame.events, std::back_inserter(kept->events), &Event::isProcessExit);
    std::ranges::copy_if(frame.samples, std::back_inserter(kept->samples),
                         [this](const Sample& sample) { return kept_.contains(sample.series); });
    history_.append(kept);
}

MemoryHistory::MemoryHistory(SnapshotPtr snapshot, TimeRange range) : snapshot_(std::move(snapshot)), range_(range)
{
    for (const MetricId id : trendMetrics) {
        byMetric_.try_emplace(id);
    }
    for (const auto& [id, info] : directory().series()) {
        const ProcessInfo* process = directory().process(info.subject.process);
        if (!info.subject.process || (process != nullptr && process->watched)) {
            byMetric_[info.metric->id].push_back(&info);
        }
    }
}

SeriesList MemoryHistory::series(MetricId metricId) const
{
    return byMetric_.at(metricId);
}

const SeriesInfo* MemoryHistory::find(MetricId metricId, const Subject& subject) const
{
    const SeriesList& list = byMetric_.at(metricId);
    const auto found = std::ranges::find(list, subject, &SeriesInfo::subject);
    return found == list.end() ? nullptr : *found;
}

std::optional<double> MemoryHistory::valueAt(const SeriesInfo* series, Nanoseconds time) const
{
    const auto point = series != nullptr ? snapshot_->at(series->id, time) : std::nullopt;
    return point ? point->reading.value() : std::nullopt;
}

std::string MemoryHistory::whyMissing(MetricId metricId, std::string_view what) const
{
    for (const SeriesInfo* info : byMetric_.at(metricId)) {
        if (const auto point = snapshot_->last(info->id); point && point->reading.gap() != nullptr) {
            return whyNoValue(what, point->reading);
        }
    }
    return whyNoValue(what, std::nullopt);
}

} // namespace loadline

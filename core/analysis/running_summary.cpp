#include "core/analysis/running_summary.h"

#include <algorithm>

namespace loadline {

RunningSummary::RunningSummary(const Recording& recording) : analyzer_(recording)
{
    const auto track = [this](std::string_view label, MetricId id) { peaks_.push_back({label, &metric(id)}); };
    track("GPU", "gpu.utilization");
    track("GPU memory", "gpu.memory.used");
    track("DRAM", "dram.total");
    track("job CPU", "tree.cpu");
    track("largest process", "process.memory.rss");
    track("machine CPU", "cpu.utilization");
    track("machine memory", "memory.used");
}

Peak* RunningSummary::peakOf(const SeriesInfo& series)
{
    const ProcessInfo* process = living_.process(series.subject.process);
    const auto peak = std::ranges::find(peaks_, series.metric, &Peak::metric);
    const bool counts = series.subject.part.empty() && (process == nullptr || process->watched);
    return counts && peak != peaks_.end() ? &*peak : nullptr;
}

void RunningSummary::declare(const Frame& frame)
{
    Frame ofPeaks{.time = frame.time, .processes = frame.processes};
    std::ranges::copy_if(frame.events, std::back_inserter(ofPeaks.events), &Event::isProcessExit);
    std::ranges::copy_if(frame.series, std::back_inserter(ofPeaks.series), [this](const SeriesInfo& series) {
        return std::ranges::count(peaks_, series.metric, &Peak::metric) > 0;
    });
    for (const SeriesId id : living_.advance(ofPeaks)) {
        peakOfSeries_.erase(id);
    }
    for (const SeriesInfo& series : ofPeaks.series) {
        if (Peak* peak = peakOf(series)) {
            peakOfSeries_[series.id] = peak;
        }
    }
}

void RunningSummary::append(const Frame& frame)
{
    declare(frame);
    for (const Sample& sample : frame.samples) {
        if (const auto found = peakOfSeries_.find(sample.series); found != peakOfSeries_.end()) {
            found->second->value = std::max(found->second->value, sample.reading.value());
        }
    }
    analyzer_.append(frame);
}

} // namespace loadline

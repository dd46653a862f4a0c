#include "core/model/probe_series.h"

#include "core/model/text.h"

#include <algorithm>
#include <ranges>
#include <set>

namespace loadline {
namespace {

/// By how many seconds two recorders can differ about one checkpoint: a CSV rounds its start and its times.
constexpr double checkpointTolerance = 0.003;

bool isCreationTime(const Metric& which)
{
    return which.id == "probe.created";
}

bool isCheckpointTime(const Metric& which)
{
    return which.id == "probe.checkpoint.time";
}

/// One checkpoint of a frame.
struct CheckpointSamples {
    std::optional<double> time;
    std::vector<SeriesId> series;
};

/// Each process's markers go with its checkpoints in order. An excerpt can lack the first markers of a frame.
void removeMarkers(std::vector<Event>& events, std::map<TaskId, std::vector<bool>> repeated)
{
    std::vector<Event> kept;
    for (Event& event : std::views::reverse(events)) {
        const auto found = event.kind == Event::Kind::Marker ? repeated.find(event.process) : repeated.end();
        bool isRepeat = false;
        if (found != repeated.end() && !found->second.empty()) {
            isRepeat = found->second.back();
            found->second.pop_back();
        }
        if (!isRepeat) {
            kept.push_back(std::move(event));
        }
    }
    std::ranges::reverse(kept);
    events = std::move(kept);
}

} // namespace

bool holdsTimes(const Metric& metric)
{
    return isCreationTime(metric) || isCheckpointTime(metric);
}

void shiftTimeValue(Reading& reading, const Metric& metric, Nanoseconds offset)
{
    if (const auto value = reading.value(); value && holdsTimes(metric)) {
        reading = {metric.fromSteps(metric.toSteps(*value + toSeconds(offset))), reading.qualifier()};
    }
}

bool describesCheckpoints(const Metric& metric)
{
    return isCreationTime(metric) || metric.scope == Metric::Scope::Checkpoint;
}

void RepeatedCheckpoints::removeFrom(Frame& frame, const FindSeries& findSeries, Nanoseconds origin)
{
    const auto isCheckpoint = [](const Event& event) { return event.kind == Event::Kind::Marker && event.process; };
    if (probes_.empty() && std::ranges::none_of(frame.events, isCheckpoint)) {
        return;
    }
    std::map<std::pair<TaskId, int>, CheckpointSamples> checkpoints;
    for (const Sample& sample : frame.samples) {
        const SeriesInfo* series = findSeries(sample.series);
        if (series == nullptr || !sample.reading.value() || !describesCheckpoints(*series->metric)) {
            continue;
        }
        const Subject& subject = series->subject;
        if (!isCreationTime(*series->metric)) {
            CheckpointSamples& checkpoint = checkpoints[{subject.process, parseNumber<int>(subject.part).value_or(0)}];
            checkpoint.series.push_back(sample.series);
            checkpoint.time = isCheckpointTime(*series->metric) ? sample.reading.value() : checkpoint.time;
        } else if (const auto known = probes_.find(subject.process); known != probes_.end()) {
            known->second.repeatsUntil = known->second.newest + checkpointTolerance;
        }
    }

    std::map<TaskId, std::vector<bool>> repeated;
    std::set<SeriesId> unwanted;
    for (const auto& [place, checkpoint] : checkpoints) {
        const bool repeat = checkpoint.time && isRepeat(place.first, *checkpoint.time + toSeconds(origin));
        repeated[place.first].push_back(repeat);
        if (repeat) {
            unwanted.insert(checkpoint.series.begin(), checkpoint.series.end());
        }
    }
    if (!unwanted.empty()) {
        std::erase_if(frame.samples, [&](const Sample& sample) { return unwanted.contains(sample.series); });
        removeMarkers(frame.events, std::move(repeated));
    }
    for (const Event& event : frame.events) {
        if (event.kind == Event::Kind::Exit && !event.thread) {
            probes_.erase(event.process);
        }
    }
}

bool RepeatedCheckpoints::isRepeat(TaskId process, double time)
{
    Probe& probe = probes_.try_emplace(process, Probe{time, std::nullopt}).first->second;
    probe.newest = std::max(probe.newest, time);
    return probe.repeatsUntil && time <= *probe.repeatsUntil;
}

} // namespace loadline

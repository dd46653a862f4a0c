#include "tests/unit/analysis/scene.h"

#include "core/analysis/findings/analyzer.h"
#include "core/history/history.h"

#include <algorithm>
#include <cmath>

namespace loadline::test {

Scene::Scene(double seconds, int logicalCpus, double interval)
    : seconds_(seconds), recording_{.host = "scene", .logicalCpus = logicalCpus}, interval_(interval)
{
    set("memory.used", {}, 0.0); // So that every frame has a sample.
}

Subject Scene::process(std::string name, bool watched, const Subject& parent)
{
    const TaskId id{nextId_++};
    declared_.processes.push_back({.id = id, .parent = parent.process, .name = std::move(name), .watched = watched});
    return {.process = id};
}

Subject Scene::thread(const Subject& process, std::string name)
{
    const TaskId id{nextId_++};
    declared_.threads.push_back({id, process.process, std::move(name)});
    return {.process = process.process, .thread = id};
}

Subject Scene::gpu()
{
    const auto index = static_cast<int>(declared_.devices.size());
    const std::string id = "GPU-" + std::to_string(index);
    declared_.devices.push_back({.id = id, .name = "Made-up GPU", .index = index});
    return {.device = id};
}

DeviceInfo& Scene::device(const Subject& gpu)
{
    return *std::ranges::find(declared_.devices, gpu.device, &DeviceInfo::id);
}

SeriesId Scene::set(MetricId metricId, const Subject& subject, Shape shape)
{
    const Metric* what = &metric(metricId);
    for (const SeriesInfo& known : declared_.series) {
        if (known.metric == what && known.subject == subject) {
            shapes_[known.id] = std::move(shape);
            return known.id;
        }
    }
    const auto id = static_cast<SeriesId>(shapes_.size());
    declared_.series.push_back({id, what, subject, "made up"});
    shapes_.push_back(std::move(shape));
    return id;
}

SeriesId Scene::set(MetricId metricId, const Subject& subject, const Reading& constant)
{
    return set(metricId, subject, Shape([constant](double) { return constant; }));
}

void Scene::exits(const Subject& process)
{
    exiting_.push_back(process.process);
}

void Scene::play(const std::function<void(FramePtr)>& take) const
{
    const auto ticks = std::lround(seconds_ / interval_);
    for (long tick = 1; tick <= ticks; ++tick) {
        Frame frame = tick == 1 ? declared_ : Frame{};
        frame.time = fromSeconds(interval_) * tick;
        for (const SeriesInfo& series : declared_.series) {
            Reading reading = shapes_[series.id](toSeconds(frame.time));
            if (const auto value = reading.value()) {
                reading = Reading(series.metric->fromSteps(series.metric->toSteps(*value)), reading.qualifier());
            }
            frame.samples.push_back({series.id, fromSeconds(interval_), reading});
        }
        if (tick == ticks) {
            for (const TaskId process : exiting_) {
                frame.events.push_back({.kind = Event::Kind::Exit, .time = frame.time, .process = process});
            }
        }
        take(std::make_shared<const Frame>(std::move(frame)));
    }
}

SnapshotPtr Scene::snapshot() const
{
    History history(recording_);
    play([&](const FramePtr& frame) { history.append(frame); });
    return history.snapshot();
}

Findings Scene::findings(TimeRange range) const
{
    Analyzer analyzer(recording_, range.from);
    play([&](const FramePtr& frame) {
        if (frame->time <= range.to) {
            analyzer.append(*frame);
        }
    });
    return analyzer.findings();
}

std::vector<std::string> Scene::ids() const
{
    std::vector<std::string> ids;
    for (const Finding& finding : findings().found) {
        ids.push_back(finding.id);
    }
    return ids;
}

std::optional<Finding> Scene::finding(std::string_view id) const
{
    const auto all = findings().found;
    const auto found = std::ranges::find(all, id, &Finding::id);
    return found == all.end() ? std::nullopt : std::optional(*found);
}

std::optional<std::string> Scene::whyUnchecked(std::string_view id) const
{
    const auto all = findings().unchecked;
    const auto found = std::ranges::find(all, id, &Unchecked::id);
    return found == all.end() ? std::nullopt : std::optional(found->reason);
}

Subject withPart(Subject subject, std::string part)
{
    subject.part = std::move(part);
    return subject;
}

} // namespace loadline::test

#include "ui/models/tracks/metric_plan.h"

#include "ui/theme/reading_text.h"
#include "ui/theme/text.h"

#include <QCoreApplication>

#include <algorithm>

namespace loadline::ui {
namespace {

constexpr Track pinnedThreads{.id = "pinned-threads",
                              .title = QT_TRANSLATE_NOOP("Catalogue", "Pinned threads"),
                              .subsystem = Subsystem::Cpu,
                              .layout = Track::Layout::Single};

/// A plain track in the hue of the one that the catalogue puts the metric on.
const Track* trackFor(const Metric& metric)
{
    static const auto plain = [] {
        std::map<std::string_view, Track> byId{{"", {.subsystem = Subsystem::Program}}};
        for (const Track& track : allTracks()) {
            byId[track.id] = {.subsystem = track.subsystem};
        }
        return byId;
    }();
    return &plain.at(metric.track);
}

void sortByOwner(std::vector<Line>& lines)
{
    std::ranges::sort(lines, {}, [](const Line& line) {
        const Subject& subject = line.series->subject;
        return std::tuple(subject.process.started, subject.process.id, subject.thread, line.series->metric,
                          line.series->id);
    });
}

bool isOfWhole(const Subject& subject)
{
    return !subject.process && subject.part.empty() && (subject.device.empty() || subject.device == "all");
}

} // namespace

std::vector<TrackPlan> planMetrics(const std::shared_ptr<const Directory>& directory, const std::set<QString>& wanted)
{
    std::vector<TrackPlan> plans;
    if (wanted.empty()) {
        return plans;
    }
    for (const Metric& each : allMetrics()) {
        if (wanted.contains(keyOf(each))) {
            TrackPlan& plan = plans.emplace_back();
            plan.directory = directory;
            plan.track = trackFor(each);
            plan.title = displayText(each.id);
            plan.metric = &each;
        }
    }
    for (const auto& [id, info] : directory->series()) {
        const auto plan = std::ranges::find(plans, info.metric, &TrackPlan::metric);
        if (plan != plans.end() && isOfWhole(info.subject)) {
            plan->machineLines.push_back({&info, Line::Style::Area});
        } else if (plan != plans.end()) {
            plan->processLines.push_back({&info, Line::Style::Plain});
        }
    }
    for (TrackPlan& plan : plans) {
        sortByOwner(plan.processLines);
    }
    return plans;
}

TrackPlan planPinnedThreads(const std::shared_ptr<const Directory>& directory, const std::set<TaskId>& threads)
{
    const Metric* cpu = &metric("thread.cpu");
    const Metric* wait = &metric("thread.wait");
    TrackPlan plan;
    plan.directory = directory;
    plan.track = &pinnedThreads;
    plan.title = catalogueText(pinnedThreads.title);
    plan.namesAll = true;
    for (const auto& [id, info] : directory->series()) {
        if ((info.metric == cpu || info.metric == wait) && threads.contains(info.subject.thread)) {
            plan.processLines.push_back({&info, info.metric == cpu ? Line::Style::Plain : Line::Style::Dotted});
        }
    }
    sortByOwner(plan.processLines);
    return plan;
}

QString pinnedThreadsKey()
{
    return keyOf(pinnedThreads);
}

bool needsWatching(const TrackPlan& plan)
{
    return std::ranges::any_of(allMetrics(), [&](const Metric& each) {
        const bool onTrack = plan.metric != nullptr ? &each == plan.metric : each.track == plan.track->id;
        const std::string_view owner = each.id.substr(0, each.id.find('.'));
        return onTrack && !each.id.starts_with("process.gpu.") &&
               (owner == "process" || owner == "tree" || owner == "thread" || owner == "cgroup" || owner == "watched");
    });
}

} // namespace loadline::ui

#include "core/alerts/alert_engine.h"

#include <algorithm>
#include <utility>

namespace loadline {

void Alert::add(Cause cause, Nanoseconds when)
{
    if (count++ == 0) {
        time = when;
    }
    if (causes.size() < maxCauses) {
        causes.push_back(std::move(cause));
    }
}

void Alert::merge(const Alert& later)
{
    for (const Cause& cause : later.causes) {
        add(cause, later.time);
    }
    count += later.count - later.causes.size();
}

void AlertEngine::setRules(const std::vector<AlertRule>& rules)
{
    std::vector<Watch> before = std::exchange(watches_, {});
    for (const AlertRule& rule : rules) {
        const auto isSame = [&](const Watch& watch) { return watch.pending.rule == rule; };
        if (!rule.enabled || faultOf(rule) || std::ranges::any_of(watches_, isSame)) {
            continue;
        }
        if (const auto known = std::ranges::find_if(before, isSame); known != before.end()) {
            watches_.push_back(std::move(*known));
            before.erase(known);
        } else {
            watches_.emplace_back().pending.rule = rule;
        }
    }
}

std::vector<Alert> AlertEngine::take(const Frame& frame)
{
    forget(directory_.advance(frame));
    for (const SeriesInfo& series : frame.series) {
        series_[series.metric][series.subject] = series.id;
    }
    std::vector<Alert> alerts;
    for (Watch& watch : watches_) {
        watch.pending.rule.kind == AlertRule::Kind::Exit ? findExits(watch, frame) : findCrossings(watch, frame);
        if (watch.pending.count > 0 && frame.time >= watch.quietUntil) {
            alerts.push_back(watch.pending);
            watch.pending.causes.clear();
            watch.pending.count = 0;
            watch.quietUntil = frame.time + quietTime;
        }
    }
    return alerts;
}

std::size_t AlertEngine::countCovered(const AlertRule& rule) const
{
    if (rule.kind == AlertRule::Kind::Exit) {
        return static_cast<std::size_t>(std::ranges::count_if(directory_.processes(), [&](const auto& entry) {
            return coversExit(rule, entry.second) && !directory_.exitTime(entry.first);
        }));
    }
    return static_cast<std::size_t>(
        std::ranges::count_if(seriesCovered(rule, seriesOf(rule.metric), directory_), [&](const SeriesInfo* series) {
            return !directory_.exitTime(series->subject.process, series->subject.thread);
        }));
}

const SeriesBySubject& AlertEngine::seriesOf(const Metric* metric) const
{
    static const SeriesBySubject none;
    const auto found = series_.find(metric);
    return found == series_.end() ? none : found->second;
}

bool AlertEngine::coversExit(const AlertRule& rule, const ProcessInfo& process) const
{
    const ProcessInfo* parent = directory_.process(process.parent);
    const bool topmost = parent == nullptr || !parent->watched;
    return process.watched && coversProcess(rule, &process) && (topmost || rule.descendants || !rule.process.empty());
}

Alert::Cause AlertEngine::cause(const Subject& subject, std::optional<double> figure) const
{
    const ProcessInfo* process = directory_.process(subject.process);
    const ThreadInfo* thread = directory_.thread(subject.thread);
    return {subject, process != nullptr ? process->name : "", thread != nullptr ? thread->name : "", figure};
}

void AlertEngine::findExits(Watch& watch, const Frame& frame) const
{
    for (const Event& event : frame.events) {
        const ProcessInfo* process = directory_.process(event.process);
        if (event.isProcessExit() && process != nullptr && coversExit(watch.pending.rule, *process)) {
            watch.pending.add(cause({.process = event.process}, std::nullopt), event.time);
        }
    }
}

void AlertEngine::findCrossings(Watch& watch, const Frame& frame) const
{
    const AlertRule& rule = watch.pending.rule;
    if (rule.ofLimit && rule.metric->limit) {
        watch.threshold.noteLimits(seriesOf(&metric(*rule.metric->limit)), frame);
    }
    for (const SeriesInfo* series : seriesCovered(rule, seriesOf(rule.metric), directory_)) {
        if (const auto figure = watch.threshold.fires(rule, *series, frame)) {
            watch.pending.add(cause(series->subject, figure), frame.time);
        }
    }
}

void AlertEngine::forget(const std::vector<SeriesId>& ended)
{
    if (ended.empty()) {
        return;
    }
    for (auto& [metric, series] : series_) {
        std::erase_if(series, [&](const auto& entry) { return std::ranges::binary_search(ended, entry.second); });
    }
    for (Watch& watch : watches_) {
        for (const SeriesId id : ended) {
            watch.threshold.forget(id);
        }
    }
}

} // namespace loadline

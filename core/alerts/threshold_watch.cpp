#include "core/alerts/threshold_watch.h"

#include "core/model/program_names.h"
#include "core/platform/system/system.h"

#include <algorithm>

namespace loadline {
namespace {

bool coversPart(const AlertRule& rule, const Subject& subject, const SeriesBySubject& candidates,
                const Directory& directory)
{
    if (rule.part.empty()) {
        return subject.part.empty() || !candidates.contains({subject.device, subject.process, subject.thread, {}});
    }
    const ThreadInfo* thread = directory.thread(subject.thread);
    return (!subject.part.empty() && globMatches(rule.part, subject.part)) ||
           (thread != nullptr && (globMatches(rule.part, thread->name) || isCutFrom(thread->name, rule.part, {})));
}

/// Far enough on the harmless side that a figure which wavers about the threshold does not fire again.
bool isClear(const AlertRule& rule, double figure)
{
    constexpr double share = 0.05;
    const auto ceiling = ceilingOf(rule);
    const double margin = share * ceiling.value_or(rule.threshold);
    if (rule.kind == AlertRule::Kind::Above) {
        return figure <= rule.threshold - std::min(margin, rule.threshold / 2);
    }
    return figure >= rule.threshold + (ceiling ? std::clamp((*ceiling - rule.threshold) / 2, 0.0, margin) : margin);
}

} // namespace

std::vector<const SeriesInfo*> seriesCovered(const AlertRule& rule, const SeriesBySubject& candidates,
                                             const Directory& directory)
{
    std::vector<const SeriesInfo*> covered;
    for (const auto& [subject, id] : candidates) {
        if ((rule.device.empty() || rule.device == subject.device) &&
            coversProcess(rule, directory.process(subject.process)) &&
            coversPart(rule, subject, candidates, directory)) {
            covered.push_back(directory.series(id));
        }
    }
    return covered;
}

void ThresholdWatch::noteLimits(const SeriesBySubject& limits, const Frame& frame)
{
    // Limits are read at a slower pace than what they bound, and one that is lifted just stops coming.
    constexpr Nanoseconds shortestValidity = std::chrono::seconds(10);
    for (const auto& [subject, id] : limits) {
        if (const Sample* sample = frame.sampleOf(id)) {
            limits_[subject] = {sample->reading.value(), frame.time + std::max(2 * sample->span, shortestValidity)};
        }
    }
    std::erase_if(limits_, [&](const auto& entry) { return entry.second.validUntil < frame.time; });
}

std::optional<double> ThresholdWatch::figure(const AlertRule& rule, const Subject& subject,
                                             const Reading& reading) const
{
    const auto value = reading.value();
    if (!value || !rule.ofLimit) {
        return value;
    }
    auto limit = limits_.find(subject);
    if (limit == limits_.end()) {
        limit = limits_.find({.device = subject.device});
    }
    if (limit == limits_.end() || limit->second.value.value_or(0) <= 0) {
        return std::nullopt;
    }
    return 100 * *value / *limit->second.value;
}

std::optional<double> ThresholdWatch::fires(const AlertRule& rule, const SeriesInfo& series, const Frame& frame)
{
    const Sample* sample = frame.sampleOf(series.id);
    if (sample == nullptr) {
        return std::nullopt;
    }
    Run& run = runs_[series.id];
    const Nanoseconds began = frame.time - sample->span;
    if (began > run.last) {
        run.since.reset();
    }
    run.last = frame.time;

    const auto now = figure(rule, series.subject, sample->reading);
    const bool above = rule.kind == AlertRule::Kind::Above;
    // A lower bound can show that a figure is high, but never that it is low.
    const bool mayBeHigher = sample->reading.qualifier() == Qualifier::LowerBound;
    const bool past = now && (above ? *now > rule.threshold : *now < rule.threshold && !mayBeHigher);
    if (!past) {
        run.since.reset();
        if (now && !(above && mayBeHigher) && isClear(rule, *now)) {
            run.fired = false;
        }
        return std::nullopt;
    }
    // A rate speaks for its whole span, and a level only for the end of it.
    run.since = run.since.value_or(rule.metric->kind == Metric::Kind::Rate ? began : frame.time);
    if (run.fired || frame.time - *run.since < rule.hold) {
        return std::nullopt;
    }
    run.fired = true;
    return now;
}

} // namespace loadline

// The part of TrackStack that carries out the user's changes to the layout.

#include "ui/models/tracks/metric_plan.h"
#include "ui/timeline/chart/track_chart.h"
#include "ui/timeline/tracks/track_stack.h"

#include <QCoreApplication>

#include <algorithm>

namespace loadline::ui {
namespace {

bool draws(const TrackPlan& plan, SeriesId series)
{
    const auto among = [series](const std::vector<Line>& lines) {
        return std::ranges::any_of(lines, [series](const Line& line) { return line.series->id == series; });
    };
    return among(plan.machineLines) || among(plan.processLines) || among(plan.cgroupLimits) ||
           std::ranges::find(plan.bands, series, &SeriesInfo::id) != plan.bands.end();
}

/// The key of a track that has the series, else of one that starts hidden, else of its metric's own.
QString trackOf(const SeriesInfo& series, const TrackStack& stack, const std::vector<TrackPlan>& everyTrack)
{
    for (const auto& plan : stack.plans()) {
        if (draws(*plan, series.id)) {
            return plan->key();
        }
    }
    const auto hidden = std::ranges::find_if(everyTrack, [&](const TrackPlan& plan) { return draws(plan, series.id); });
    return hidden != everyTrack.end() ? hidden->key() : keyOf(*series.metric);
}

} // namespace

const TrackPlan* TrackStack::planOf(const QString& key) const
{
    const auto found = std::ranges::find_if(plans_, [&](const auto& plan) { return plan->key() == key; });
    return found == plans_.end() ? nullptr : found->get();
}

void TrackStack::setTrackLayout(TrackLayout layout)
{
    trackLayout_ = std::move(layout);
    discard(std::exchange(entries_, {}));
    refold();
}

void TrackStack::showTrack(const QString& key)
{
    const TrackPlan* plan = planOf(key);
    trackLayout_.hidden.erase(key);
    if (plan == nullptr) {
        trackLayout_.added.insert(key);
    }
    trackLayout_.open[key] = true;
    while (plan != nullptr && !plan->parent.isEmpty()) {
        trackLayout_.hidden.erase(plan->parent);
        trackLayout_.open[plan->parent] = true;
        plan = planOf(plan->parent);
    }
    rearrange();
    scrollTo(key);
}

void TrackStack::showSeries(const std::vector<const SeriesInfo*>& series)
{
    if (!directory_) {
        return;
    }
    std::set<QString> allKeys;
    for (const Track& track : allTracks()) {
        allKeys.insert(keyOf(track));
    }
    const std::vector<TrackPlan> everyTrack = planTracks(directory_, {}, allKeys);
    QStringList keys;
    for (const SeriesInfo* each : series) {
        keys << trackOf(*each, *this, everyTrack);
    }
    keys.removeDuplicates();
    for (const QString& key : std::as_const(keys)) {
        showTrack(key);
    }
    if (keys.size() > 1) {
        scrollTo(keys.front());
    }
}

void TrackStack::hideTrack(const QString& key)
{
    // One that is there by default only while it has readings goes back to that, unless it has some.
    if (trackLayout_.added.erase(key) > 0 && directory_) {
        replan();
    }
    if (planOf(key) != nullptr) {
        trackLayout_.hidden.insert(key);
    }
    rearrange();
}

void TrackStack::moveTrack(const QString& key, const QString& neighbour, TrackLayout::Side side)
{
    const TrackPlan* moved = planOf(key);
    QStringList siblings;
    for (const auto& plan : plans_) {
        if (moved != nullptr && plan->parent == moved->parent) {
            siblings << plan->key();
        }
    }
    trackLayout_.move(siblings, key, neighbour, side);
    rearrange();
    scrollTo(key);
}

void TrackStack::resizeTrack(const QString& key, std::optional<int> height)
{
    const Entry* entry = find(key);
    if (entry == nullptr) {
        return;
    }
    if (height) {
        trackLayout_.heights[key] = std::min(std::max(*height, entry->chart->minOpenHeight()), TrackLayout::tallest);
    } else {
        trackLayout_.heights.erase(key);
    }
    entry->chart->setOpenHeight(trackLayout_.heightOf(key));
    emit rearranged();
}

void TrackStack::showPinnedThreads(const std::set<TaskId>& threads)
{
    const bool more = !std::ranges::includes(pinnedThreads_, threads);
    pinnedThreads_ = threads;
    refold();
    if (more && planOf(pinnedThreadsKey()) != nullptr) {
        showTrack(pinnedThreadsKey());
    }
}

void TrackStack::scrollTo(const QString& key)
{
    // The tracks, this area, those around it and the view each lay out in answer to the one before.
    for (int level = 0; level < 5; ++level) {
        QCoreApplication::sendPostedEvents(nullptr, QEvent::LayoutRequest);
    }
    if (const Entry* entry = find(key)) {
        const QRect area = entry->shown().geometry();
        reveal(area.bottom());
        reveal(area.top());
    }
}

void TrackStack::reveal(int y, int margin)
{
    ensureVisible(0, y, 0, margin);
    emit revealed(y, margin);
}

} // namespace loadline::ui

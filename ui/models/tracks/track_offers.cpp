#include "ui/models/tracks/track_offers.h"

#include "ui/models/tracks/track_model.h"
#include "ui/theme/reading_text.h"
#include "ui/theme/text.h"

#include <algorithm>

namespace loadline::ui {
namespace {

using Metrics = std::set<const Metric*>;

TrackOffer offerOf(const QString& key, const QString& title, const Track* track, const Metrics& recorded)
{
    QStringList ids;
    QStringList meanings;
    bool any = false;
    for (const Metric& each : allMetrics()) {
        if (track != nullptr && each.track == track->id && each.role == Metric::Role::Line) {
            ids << displayText(each.id);
            meanings << ids.last() + QStringLiteral(": ") + catalogueText(each.meaning);
            any = any || recorded.contains(&each);
        }
    }
    return {.key = key,
            .name = title,
            .summary = ids.join(QStringLiteral(", ")),
            .meaning = meanings.join(u'\n'),
            .recorded = any || ids.isEmpty()};
}

TrackOffer offerOf(const Metric& metric, const Metrics& recorded)
{
    const auto tracks = allTracks();
    const auto track = std::ranges::find(tracks, metric.track, &Track::id);
    const QString meaning = catalogueText(metric.meaning);
    const QString unit = TrackModel::tr("Unit: %1").arg(displayText(metric.unit));
    return {.key = keyOf(metric),
            .name = displayText(metric.id),
            .summary = meaning,
            .meaning = metric.unit == "1" ? meaning : meaning + u'\n' + unit,
            .keywords = catalogueText(metric.label) + u' ' + (track != tracks.end() ? catalogueText(track->title) : ""),
            .recorded = recorded.contains(&metric)};
}

} // namespace

std::vector<TrackOffer> offersFor(const TrackModel& model)
{
    Metrics recorded;
    if (const Directory* directory = model.directory()) {
        for (const auto& [id, series] : directory->series()) {
            recorded.insert(series.metric);
        }
    }
    const QModelIndexList visible = model.visibleTracks();
    std::vector<TrackOffer> offers;
    const auto add = [&](TrackOffer offer) {
        if (std::ranges::count(offers, offer.key, &TrackOffer::key) == 0) {
            offer.state = model.trackLayout().hidden.contains(offer.key) ? TrackOffer::State::Hidden
                          : visible.contains(model.indexOf(offer.key))   ? TrackOffer::State::Shown
                                                                         : TrackOffer::State::Available;
            offers.push_back(std::move(offer));
        }
    };
    for (const auto& plan : model.plans()) {
        if (plan->metric == nullptr && model.trackLayout().hidden.contains(plan->key())) {
            add(offerOf(plan->key(), plan->title, plan->track, recorded));
        }
    }
    for (const bool startsHidden : {true, false}) {
        for (const Track& track : allTracks()) {
            if (track.layout == Track::Layout::Single && track.startsHidden == startsHidden) {
                add(offerOf(keyOf(track), catalogueText(track.title), &track, recorded));
            }
        }
    }
    for (const Metric& each : allMetrics()) {
        add(offerOf(each, recorded));
    }
    std::ranges::stable_partition(
        offers, [](const TrackOffer& offer) { return offer.recorded || offer.state == TrackOffer::State::Hidden; });
    return offers;
}

} // namespace loadline::ui

#pragma once

#include <QString>

#include <cstdint>
#include <vector>

namespace loadline::ui {

class TrackModel;

/// A track or a metric that the user can put on the timeline.
struct TrackOffer {
    enum class State : std::uint8_t { Hidden, Available, Shown };

    QString key;
    QString name;
    QString summary; ///< One line.
    QString meaning;
    QString keywords; ///< More words by which it is found.
    State state = State::Available;
    bool recorded = true;
};

/// The tracks that the user has hidden, the catalogue's other tracks, and then every metric.
std::vector<TrackOffer> offersFor(const TrackModel& model);

} // namespace loadline::ui

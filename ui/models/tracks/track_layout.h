#pragma once

#include "ui/models/tracks/track_plan.h"

#include <QStringList>

namespace loadline::ui {

/// What the user has changed about the tracks, by TrackPlan::key(). It also remembers tracks that this recording lacks.
struct TrackLayout {
    enum class Side : std::uint8_t { Above, Below };
    static constexpr int tallest = 2000;

    std::set<QString> added; ///< Shown even if they start hidden or have no series.
    std::set<QString> hidden;
    std::map<QString, bool> open;
    std::map<QString, int> heights;
    QStringList order; ///< Only the order among siblings counts.

    /// From the configuration, leaving out what makes no sense.
    static TrackLayout load();
    void store() const;

    std::optional<int> heightOf(const QString& key) const;
    /// `plans` in the user's order, each still followed by those that it folds, and with their parents set.
    std::vector<TrackPlan> arrange(std::vector<TrackPlan> plans) const;
    /// Puts `key` beside `neighbour`, if both are among `siblings`, which are in their present order.
    void move(const QStringList& siblings, const QString& key, const QString& neighbour, Side side);

    bool operator==(const TrackLayout&) const = default;
};

} // namespace loadline::ui

#pragma once

#include <QStringList>

#include <cstdint>
#include <map>
#include <optional>
#include <set>

namespace loadline::ui {

/// What the user has changed about the tracks, by TrackPlan::key(). It also remembers tracks that this recording lacks.
struct TrackLayout {
    enum class Side : std::uint8_t { Above, Below };
    static constexpr int maxHeight = 2000;

    std::set<QString> added; ///< Shown even if they start hidden or have no series.
    std::set<QString> hidden;
    std::map<QString, bool> open;
    std::map<QString, int> heights;
    QStringList order; ///< Only the order among siblings counts.

    /// From the configuration, leaving out what makes no sense.
    static TrackLayout load();
    void store() const;

    std::optional<int> heightOf(const QString& key) const;
    /// The keys of siblings, given in their default order, in the user's.
    QStringList sorted(const QStringList& siblings) const;
    /// Puts `key` beside `neighbour`, if both are among `siblings`, which are in their present order.
    void move(const QStringList& siblings, const QString& key, const QString& neighbour, Side side);

    bool operator==(const TrackLayout&) const = default;
};

} // namespace loadline::ui

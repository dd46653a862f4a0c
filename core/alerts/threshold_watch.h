#pragma once

#include "core/alerts/alert_rule.h"

#include <unordered_map>

namespace loadline {

using SeriesBySubject = std::map<Subject, SeriesId>;

/// The series among `candidates`, which are all those of the rule's metric, that the rule is about.
std::vector<const SeriesInfo*> seriesCovered(const AlertRule& rule, const SeriesBySubject& candidates,
                                             const Directory& directory);

/// Follows the series of one rule, and says when each has been past the threshold for long enough.
class ThresholdWatch {
public:
    /// Takes in the frame's readings of the rule's limit. Call it before fires().
    void noteLimits(const SeriesBySubject& limits, const Frame& frame);
    /// The figure, in the unit of the threshold, if this frame completes the series' hold. After that the series must
    /// get clear of the threshold before it can fire again.
    std::optional<double> fires(const AlertRule& rule, const SeriesInfo& series, const Frame& frame);
    void forget(SeriesId series) { runs_.erase(series); }

private:
    struct Run {
        std::optional<Nanoseconds> since; ///< When it went past the threshold.
        Nanoseconds last{};
        bool fired = false;
    };
    struct Limit {
        std::optional<double> value;
        Nanoseconds validUntil{};
    };

    std::optional<double> figure(const AlertRule& rule, const Subject& subject, const Reading& reading) const;

    std::unordered_map<SeriesId, Run> runs_;
    std::map<Subject, Limit> limits_;
};

} // namespace loadline

#pragma once

#include "core/alerts/threshold_watch.h"

namespace loadline {

/// One rule has fired, once or many times.
struct Alert {
    static constexpr std::size_t maxCauses = 3;

    struct Cause {
        Subject subject;
        // The names as they were, since a task that has exited is soon forgotten.
        std::string processName;
        std::string threadName;
        std::optional<double> figure; ///< In the unit of the rule's threshold. None for an exit.
    };

    AlertRule rule;
    Nanoseconds time{};        ///< Of the first cause.
    std::vector<Cause> causes; ///< The first few.
    std::size_t count = 0;     ///< Of all the causes.

    void add(Cause cause, Nanoseconds when);
    void merge(const Alert& later);
};

/// Evaluates rules over a recording's frames. It goes by their times alone, so it does not matter when they arrive.
class AlertEngine {
public:
    /// After an alert, what the same rule finds is collected for this long and then reported as one.
    static constexpr std::chrono::seconds quietTime{30};

    /// Those that are off or faulty are ignored. One that was there before carries on where it was.
    void setRules(const std::vector<AlertRule>& rules);
    /// Give it every frame, in order, even while there are no rules.
    std::vector<Alert> take(const Frame& frame);

    const Directory& directory() const { return directory_; }
    /// How many series, or watched processes, the rule is about at present.
    std::size_t countCovered(const AlertRule& rule) const;

private:
    struct Watch {
        Alert pending;
        ThresholdWatch threshold;
        Nanoseconds quietUntil{};
    };

    const SeriesBySubject& seriesOf(const Metric* metric) const;
    bool coversExit(const AlertRule& rule, const ProcessInfo& process) const;
    Alert::Cause cause(const Subject& subject, std::optional<double> figure) const;
    void findExits(Watch& watch, const Frame& frame) const;
    void findCrossings(Watch& watch, const Frame& frame) const;
    void forget(const std::vector<SeriesId>& ended);

    Directory directory_;
    std::map<const Metric*, SeriesBySubject> series_;
    std::vector<Watch> watches_;
};

} // namespace loadline

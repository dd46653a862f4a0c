#pragma once

#include "core/history/snapshot.h"

#include <QString>

namespace loadline::ui {

/// How many cores the watched processes use and may use, where that is fewer than the machine has.
class WatchedCpu {
public:
    struct Use {
        std::optional<Reading> cores; ///< None if nothing was recorded of them.
        double allowed = 0;
        QString why; ///< What sets the limit, in whole sentences.
    };

    /// `directory` must outlive the next call of at().
    void findSeries(const Directory& directory);
    /// None if they may use the whole machine, or if the recording does not say.
    std::optional<Use> at(const Snapshot& snapshot, Nanoseconds instant) const;

private:
    QString explain(const Snapshot& snapshot, Nanoseconds instant, double allowed) const;

    std::vector<const SeriesInfo*> limits_;
    std::vector<const SeriesInfo*> quotas_;
    std::vector<const SeriesInfo*> trees_;
};

/// "1 core", "0.5 cores".
QString coresText(double cores);

} // namespace loadline::ui

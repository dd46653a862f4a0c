#pragma once

#include "core/history/history.h"

#include <unordered_map>

namespace loadline {

/// The highest reading of one metric.
struct Peak {
    std::string_view label;
    const Metric* metric = nullptr;
    std::optional<double> value; ///< None if nothing was measured.
};

/// What a recorder remembers in order to sum a run up: its peaks, and a small history of what findings rest on.
class RunningSummary {
public:
    explicit RunningSummary(const Recording& recording);
    RunningSummary(const RunningSummary&) = delete;
    RunningSummary& operator=(const RunningSummary&) = delete;

    void append(const Frame& frame);

    const std::vector<Peak>& peaks() const { return peaks_; }
    SnapshotPtr snapshot() const { return history_.snapshot(); }

private:
    void declare(const Frame& frame);
    Peak* peakOf(const SeriesInfo& series);

    History history_;
    std::vector<Peak> peaks_; ///< Apart from the history, which forgets short-lived processes.
    Directory living_;
    std::unordered_map<SeriesId, Peak*> kept_; ///< Null for a series that sets no peak.
    Nanoseconds forgottenAt_{};
};

} // namespace loadline

#pragma once

#include "core/analysis/findings/analyzer.h"
#include "core/model/directory.h"

#include <unordered_map>

namespace loadline {

/// The highest reading of one metric.
struct Peak {
    std::string_view label;
    const Metric* metric = nullptr;
    std::optional<double> value; ///< None if nothing was measured.
};

/// What a recorder remembers in order to sum a run up: its peaks and its findings.
class RunningSummary {
public:
    explicit RunningSummary(const Recording& recording);
    RunningSummary(const RunningSummary&) = delete;
    RunningSummary& operator=(const RunningSummary&) = delete;

    void append(const Frame& frame);

    const std::vector<Peak>& peaks() const { return peaks_; }
    Findings findings() const { return analyzer_.findings(); }

private:
    void declare(const Frame& frame);
    Peak* peakOf(const SeriesInfo& series);

    Analyzer analyzer_;
    std::vector<Peak> peaks_;
    Directory living_;
    std::unordered_map<SeriesId, Peak*> peakOfSeries_;
};

} // namespace loadline

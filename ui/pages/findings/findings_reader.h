#pragma once

#include "core/analysis/findings/analyzer.h"
#include "ui/feeds/feed.h"

namespace loadline::ui {

/// Runs the rules on one host's stored samples, as `report` does, so that no answer depends on what memory holds. It
/// goes on from where it was, so a growing recording is read once. Use it from one thread at a time.
class FindingsReader {
public:
    /// None if it was stopped. Throws Failure if the samples cannot be read.
    std::optional<Findings> read(const Recording& recording, const Feed::Replay& replay, TimeRange range,
                                 const std::stop_token& stop);

private:
    Recording recording_;
    std::unique_ptr<Analyzer> analyzer_;
    Nanoseconds from_{};
    Nanoseconds next_{}; ///< Earlier frames have been read.
};

} // namespace loadline::ui

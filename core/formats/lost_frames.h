#pragma once

#include "core/model/directory.h"

namespace loadline {

/// Stands in for a run of frames that could not be stored: it keeps their declarations and events, and has a gap in
/// place of their readings. Its memory follows the tasks that are alive, not the length of the run.
class LostFrames {
public:
    void add(const Frame& frame);
    bool empty() const { return !until_; }
    /// One frame for all that were added since the last call.
    Frame take(const Gap& gap);
    /// For the frames that follow: a copy whose spans do not reach back into the gap. None if `frame` will do.
    std::optional<Frame> clipped(const Frame& frame);

private:
    void forgetShortLived();

    Directory declared_;
    std::vector<Event> events_;
    std::size_t eventsAtLastCleanup_ = 0;
    std::map<SeriesId, Nanoseconds> lostSince_;
    std::optional<Nanoseconds> until_;
    std::optional<Nanoseconds> gapEnd_;
};

} // namespace loadline

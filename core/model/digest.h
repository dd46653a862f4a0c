#pragma once

#include "core/model/directory.h"
#include "core/model/summary.h"

#include <unordered_map>

namespace loadline {

struct SeriesDigest {
    SeriesId series = 0;
    Summary summary;
    Point last;
    std::optional<Reading> gap; ///< The last one, if there was any.
};

/// A run of frames in brief: enough to draw it from afar.
struct Digest {
    TimeRange times;                  ///< Of the first frame and the last.
    Frame changes;                    ///< All the declarations and events, in order, and no samples.
    std::vector<SeriesDigest> series; ///< In order of id.
};

/// Makes digests of consecutive frames.
class Digester {
public:
    void add(const Frame& frame);
    /// The frames added since the last take(), and the time from the first of them to the last.
    std::size_t frames() const { return frames_; }
    Nanoseconds length() const { return digest_.times.length(); }
    Digest take();

private:
    Digest digest_;
    std::unordered_map<SeriesId, SeriesDigest> series_;
    std::size_t frames_ = 0;
};

} // namespace loadline

#pragma once

#include "core/model/frame.h"

#include <algorithm>

namespace loadline {

/// Null if the frame has none of this series.
inline const Sample* findSample(const Frame& frame, SeriesId series)
{
    const auto found = std::ranges::lower_bound(frame.samples, series, {}, &Sample::series);
    return found != frame.samples.end() && found->series == series ? &*found : nullptr;
}

} // namespace loadline

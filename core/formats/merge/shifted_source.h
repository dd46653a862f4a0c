#pragma once

#include "core/model/frame_stream.h"

namespace loadline::merging {

/// `source` as a part of `recording`, which starts `offset` earlier, in whole microseconds. `notes` join its warnings.
std::unique_ptr<FrameSource> shifted(std::unique_ptr<FrameSource> source, Recording recording, Nanoseconds offset,
                                     std::vector<std::string> notes);

} // namespace loadline::merging

#pragma once

#include "core/model/frame_stream.h"

namespace loadline {

/// Writes the capture of docs/capture-format.md, one whole block to each write. `output` must outlive the writer.
/// A frame is held back for about 1.5 s of recording, judged by the pace so far. See also LiveWriter.
std::unique_ptr<FrameSink> makeCaptureWriter(const Recording& recording, ByteSink& output);

} // namespace loadline

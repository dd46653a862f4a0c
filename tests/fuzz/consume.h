#pragma once

#include "core/history/history.h"
#include "core/model/byte_source.h"

namespace loadline::test {

/// `bytes` must outlive it.
std::unique_ptr<ByteSource> sourceOf(std::string_view bytes);

/// Takes the rest of `source` into `history`, holding each frame to the promises of frame.h, and queries it as a
/// chart does.
void consume(FrameSource& source, History& history);

/// Imports `text` and consumes each of its hosts, unless the import refuses it.
void consumeText(std::string_view text);

} // namespace loadline::test

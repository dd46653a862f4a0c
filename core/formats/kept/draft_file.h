#pragma once

#include "core/model/frame_stream.h"

#include <functional>

namespace loadline::kept {

inline constexpr std::string_view draftEnding = ".part";

/// Gives `path` what `write` writes, whole and synced, or leaves it as it was. Only the user can read the file.
/// A kill leaves a hidden draft beside it, whose name starts with a dot and that of `path`, and has `draftEnding`.
void writeWhole(const std::string& path, const std::function<void(ByteSink&)>& write);

} // namespace loadline::kept

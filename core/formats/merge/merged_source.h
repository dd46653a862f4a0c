#pragma once

#include "core/model/frame_stream.h"

namespace loadline::merging {

/// The frames of several recordings of one host, which all have the start of `recording`, as one recording. No reading
/// is moved or averaged: there is a frame wherever an input has one with anything new in it.
std::unique_ptr<FrameSource> merged(std::vector<std::unique_ptr<FrameSource>> inputs, Recording recording);

} // namespace loadline::merging

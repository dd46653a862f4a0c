#pragma once

#include "core/formats/checkpoint_series.h"
#include "core/model/foreign_metrics.h"
#include "core/remote/bounded_directory.h"
#include "core/remote/message_stream.h"

#include <set>

namespace loadline::remote {

/// Makes each frame a message of its own, laid out as a capture's frames block.
class FrameEncoder {
public:
    Message encode(const Frame& original);

private:
    CheckpointEncoder checkpoints_;
    Directory directory_;
    std::set<const Metric*> described_;
    Nanoseconds time_ = capture::beforeFirstFrame;
};

class FrameDecoder {
public:
    /// Each of its samples is of a series that has been declared. Throws capture::Malformed or capture::OverLimit.
    Frame decode(const Message& message);

    const Directory& directory() const { return directory_; }
    /// Those with no usable description. Their series are left out.
    const std::set<std::string>& unknownMetrics() const { return metrics_.skipped(); }

private:
    CheckpointDecoder checkpoints_;
    BoundedDirectory directory_;
    ForeignMetrics metrics_;
    Nanoseconds time_ = capture::beforeFirstFrame;
};

} // namespace loadline::remote

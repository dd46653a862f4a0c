#pragma once

#include "core/model/frame_stream.h"

#include <algorithm>
#include <utility>

namespace loadline::test {

/// Replays a made-up recording that has a frame each second.
class SecondBySecond final : public FrameSource {
public:
    using FrameAt = Frame (*)(std::chrono::seconds time, bool declaring);

    SecondBySecond(Recording recording, Nanoseconds from, std::chrono::seconds length, FrameAt frameAt)
        : recording_(std::move(recording)),
          next_(std::max(std::chrono::ceil<std::chrono::seconds>(from), std::chrono::seconds(1))),
          length_(length),
          frameAt_(frameAt)
    {
    }

    const Recording& recording() const override { return recording_; }
    double progress() const override { return toSeconds(next_) / toSeconds(length_); }
    FramePtr next() override
    {
        return next_ > length_ ? nullptr
                               : std::make_shared<const Frame>(frameAt_(next_++, std::exchange(first_, false)));
    }

private:
    Recording recording_;
    std::chrono::seconds next_;
    std::chrono::seconds length_;
    FrameAt frameAt_;
    bool first_ = true;
};

} // namespace loadline::test

#pragma once

#include "core/formats/checkpoint_series.h"
#include "core/formats/export.h"

#include <unordered_set>

namespace loadline {

/// The part of a recording that `options` choose. Its first frame declares all that is alive, and repeats the gaps
/// that are still open, with a span of zero.
class Excerpt final : public FrameSource {
public:
    /// After a stop, next() gives null. With an `encoder`, checkpoints become series before `options` choose.
    Excerpt(const OpenFrames& open, ExportOptions options, std::stop_token stop,
            std::optional<CheckpointEncoder> encoder = std::nullopt);

    const Recording& recording() const override { return source_->recording(); }
    FramePtr next() override;
    double progress() const override;
    std::vector<std::string> warnings() const override { return source_->warnings(); }

private:
    void learn(const Frame& frame);
    void forget(const std::vector<SeriesId>& series);
    void noteGaps(const Frame& frame);
    FramePtr lastEvents(const Frame& frame) const;
    Frame opening(const Frame& frame);
    FramePtr narrowed(FramePtr frame) const;

    std::unique_ptr<FrameSource> source_;
    ExportOptions options_;
    std::stop_token stop_;
    std::optional<CheckpointEncoder> encoder_;
    Directory directory_;
    std::unordered_set<SeriesId> unwanted_;
    std::map<SeriesId, Reading> openGaps_;
    std::optional<Nanoseconds> time_; ///< Of the last frame that was given.
    bool ended_ = false;
};

} // namespace loadline

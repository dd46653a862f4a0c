#pragma once

#include "core/history/history.h"

namespace loadline {

/// Hands on the frames of a source and remembers them, so that a pipe, which can be read only once, serves both a
/// reader of frames and the analyses of a Snapshot. Memory is bounded: of a long recording it keeps summaries.
class RememberingSource final : public FrameSource {
public:
    explicit RememberingSource(FrameSource& source);

    const Recording& recording() const override { return source_.recording(); }
    FramePtr next() override;
    double progress() const override { return source_.progress(); }
    std::vector<std::string> warnings() const override { return source_.warnings(); }

    /// Of the frames that were handed on so far.
    SnapshotPtr snapshot() const { return history_.snapshot(); }

private:
    FrameSource& source_;
    History history_;
};

/// Reads `source` to its end. Throws Failure if it cannot be read.
SnapshotPtr readSnapshot(FrameSource& source);

} // namespace loadline

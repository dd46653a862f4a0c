#pragma once

#include "core/formats/capture/capture_reader.h"

#include <functional>
#include <stop_token>

namespace loadline {

/// A spool as it stood at one moment. A copy is cheap, can go to any thread, and stays valid when the spool grows,
/// drops its oldest part or is removed. Every error is a Failure.
class SpoolContents {
public:
    struct Piece {
        std::shared_ptr<ByteSource> file;
        std::uint64_t size = 0;
    };

    /// `name` is what messages call it, and `pieces` have no end block.
    SpoolContents(std::string name, std::vector<Piece> pieces, TimeRange times);

    std::uint64_t size() const;
    /// From the time up to which frames have been dropped, or zero, to that of the last frame.
    TimeRange times() const { return times_; }
    std::string endBlock() const;
    /// The blocks as they are, and the end block.
    std::shared_ptr<ByteSource> asCapture() const;
    /// The frames whose time is `from` or later. The first also declares all that was alive then.
    std::unique_ptr<CaptureReader> read(Nanoseconds from = {}) const;
    /// Copies the blocks as they are, and ends them as a complete capture. False if it was stopped before that.
    /// `progress` runs from 0 to 1, and may be empty.
    bool save(ByteSink& output, const std::stop_token& stop = {},
              const std::function<void(double)>& progress = {}) const;
    /// The same without the end block.
    bool copyBlocks(ByteSink& output, const std::stop_token& stop = {},
                    const std::function<void(double)>& progress = {}) const;

private:
    std::string name_;
    std::vector<Piece> pieces_;
    TimeRange times_;
};

struct StoredPieces {
    SpoolContents contents; ///< Without a block that a crash has cut.
    bool ended = false;     ///< The files have an end block.
    Nanoseconds lastBlockSpan{};
};

/// The capture that the files at `paths` are together. None if it has no frame. It reads only the two ends.
std::optional<StoredPieces> readPieces(const std::string& name, const std::vector<std::string>& paths);
/// A piece that is in memory.
SpoolContents::Piece memoryPiece(std::shared_ptr<const std::string> bytes);

} // namespace loadline

#pragma once

#include "core/platform/files/memory_file.h"

namespace loadline {

/// What a probe's block held at one moment. Times are the program's CLOCK_MONOTONIC in nanoseconds, and unchecked.
struct BlockContents {
    struct Mark {
        std::string label;
        std::uint64_t time = 0;
        std::uint64_t operations = 0;
        std::uint64_t syncs = 0;
    };

    std::uint64_t owner = 0; ///< A PID in the program's own namespace.
    std::uint64_t created = 0;
    std::uint64_t operations = 0;
    std::uint64_t syncs = 0;
    std::optional<double> pending;
    std::optional<double> heapUsed;
    std::optional<double> heapReserved;
    std::vector<std::pair<std::string, double>> values;
    std::vector<Mark> checkpoints; ///< Those not handed out before.
    std::uint64_t dropped = 0;     ///< Since the read before.
};

/// True for what a link in /proc/PID/fd says of a probe's block.
bool namesProbeBlock(std::string_view linkTarget);

/// Reads one block, in bounded time whatever it holds.
class BlockReader {
public:
    explicit BlockReader(MemoryFile file) : file_(std::move(file)) {}

    std::uint64_t inode() const { return file_.inode(); }
    /// Checkpoints beyond `maxCheckpoints` are left for the next call. The error is std::errc::not_supported for
    /// another version of the layout, and otherwise std::errc::bad_message.
    Result<BlockContents> read(std::size_t maxCheckpoints);

private:
    void readCheckpoints(std::uint64_t made, std::size_t most, BlockContents& contents);

    MemoryFile file_;
    std::uint64_t nextCheckpoint_ = 0;
    std::vector<std::string> names_; ///< As first seen, so that a block cannot make series without end.
};

} // namespace loadline

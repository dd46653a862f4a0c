#pragma once

#include "core/collect/collector.h"
#include "core/collect/probe/block_reader.h"

#include <set>

namespace loadline {

/// Turns the blocks of one process into series and markers. Several blocks add up.
class ProbeMeter {
public:
    /// As many as a block holds.
    static constexpr std::size_t maxCheckpoints = 1024;

    explicit ProbeMeter(TaskId process) : process_(process) {}

    bool holds(std::uint64_t inode) const;
    /// `path` is the descriptor that it was found by. A block beyond the eighth is left out.
    void adopt(BlockReader reader, std::string path);
    /// After an exec: the blocks that the process no longer holds are read once more, and their counts are kept.
    void retireClosed(const FileRoot& root);

    /// `since` is the monotonic time of the tick before. Beyond a first burst, it takes `checkpointsPerSecond`.
    void measure(const Clock& clock, Nanoseconds since, double checkpointsPerSecond, Batch& batch);
    /// Lets the next measure() take every checkpoint that is left.
    void prepareLastRead() { allowance_ = maxCheckpoints * blocks_.size(); }
    /// Starts the rates afresh, and leaves checkpoints where they are.
    void takeBaseline();

private:
    struct Block {
        BlockReader reader;
        std::string path;
        std::uint64_t operations = 0; ///< The highest seen, like the next.
        std::uint64_t syncs = 0;
        Nanoseconds lastCheckpoint{};
        bool seen = false;
        bool retired = false;
    };
    struct Counts {
        double operations = 0;
        double syncs = 0;
    };
    struct Round;

    Counts advance(Block& block, const BlockContents& contents);
    void readBlock(Block& block, Round& round, Batch& batch);
    void addCheckpoints(Block& block, BlockContents& contents, Round& round, Batch& batch) const;
    void addLevels(const Round& round, Batch& batch);
    void add(Batch& batch, MetricId what, Reading reading, std::string part = {}) const;

    TaskId process_;
    std::vector<Block> blocks_;
    Counts total_;
    double dropped_ = 0;
    std::size_t allowance_ = maxCheckpoints;
    double allowanceOwed_ = 0; ///< A fraction of a checkpoint.
    bool announced_ = false;
    std::set<std::string> largeValues_;
};

} // namespace loadline

#include "core/collect/probe/probe_meter.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace loadline {
namespace {

constexpr std::size_t maxBlocks = 8;
/// A series holds about 16 digits, so one resolution cannot serve both a learning rate and a count of bytes.
constexpr double largeValue = 1e6;

void addTo(std::optional<double>& sum, std::optional<double> more)
{
    if (more) {
        sum = sum.value_or(0) + *more;
    }
}

} // namespace

/// What one call of measure() gathers.
struct ProbeMeter::Round {
    Nanoseconds now{};
    Nanoseconds since{};
    Nanoseconds suspended{}; ///< The time since boot, less the monotonic time.
    Counts rate;
    Qualifier rateQualifier = Qualifier::None;
    std::optional<Gap> fault;
    std::optional<double> pending;
    std::optional<double> heapUsed;
    std::optional<double> heapReserved;
    std::map<std::string, double> values;

    /// A block's time as one since boot, from `earliest` to now.
    Nanoseconds sinceBoot(std::uint64_t time, Nanoseconds earliest) const
    {
        const Nanoseconds claimed(static_cast<std::int64_t>(std::min(time, static_cast<std::uint64_t>(now.count()))));
        return std::chrono::round<std::chrono::microseconds>(
            std::min(std::max(claimed + suspended, earliest), now + suspended));
    }
};

bool ProbeMeter::holds(std::uint64_t inode) const
{
    return std::ranges::any_of(blocks_, [&](const Block& block) { return block.reader.inode() == inode; });
}

void ProbeMeter::adopt(BlockReader reader, std::string path)
{
    if (blocks_.size() < maxBlocks) {
        blocks_.push_back({.reader = std::move(reader), .path = std::move(path), .lastCheckpoint = process_.started});
    }
}

void ProbeMeter::retireClosed(const FileRoot& root)
{
    for (Block& block : blocks_) {
        const auto file = MemoryFile::open(root, block.path);
        block.retired = !file || file->inode() != block.reader.inode();
    }
}

ProbeMeter::Counts ProbeMeter::advance(Block& block, const BlockContents& contents)
{
    const auto rise = [](std::uint64_t& highest, std::uint64_t count) {
        const std::uint64_t before = std::exchange(highest, std::max(highest, count));
        return static_cast<double>(highest - before);
    };
    const Counts progress{rise(block.operations, contents.operations), rise(block.syncs, contents.syncs)};
    total_.operations += progress.operations;
    total_.syncs += progress.syncs;
    block.seen = true;
    return progress;
}

void ProbeMeter::takeBaseline()
{
    for (Block& block : blocks_) {
        if (const auto contents = block.reader.read(0)) {
            advance(block, *contents);
        }
    }
}

void ProbeMeter::measure(const Clock& clock, Nanoseconds since, double checkpointsPerSecond, Batch& batch)
{
    Round round{.now = clock.monotonic(), .since = since};
    round.suspended = clock.sinceBoot() - clock.monotonic();
    double earned = 0;
    allowanceOwed_ = std::modf(allowanceOwed_ + checkpointsPerSecond * toSeconds(round.now - since), &earned);
    allowance_ = std::max(allowance_, std::min(allowance_ + static_cast<std::size_t>(earned), maxCheckpoints));
    for (Block& block : blocks_) {
        readBlock(block, round, batch);
    }
    std::erase_if(blocks_, [](const Block& block) { return block.retired; });

    const auto unlessFaulty = [&](const Reading& reading) { return round.fault ? Reading(*round.fault) : reading; };
    add(batch, "probe.operations", unlessFaulty({round.rate.operations, round.rateQualifier}));
    add(batch, "probe.syncs", unlessFaulty({round.rate.syncs, round.rateQualifier}));
    add(batch, "probe.operations.total", unlessFaulty(total_.operations));
    add(batch, "probe.syncs.total", unlessFaulty(total_.syncs));
    add(batch, "probe.checkpoints.dropped", dropped_);
    addLevels(round, batch);
}

void ProbeMeter::readBlock(Block& block, Round& round, Batch& batch)
{
    auto contents = block.reader.read(block.retired ? maxCheckpoints : allowance_);
    if (!contents) {
        round.fault = Gap{GapReason::Failed, "the probe's memory is damaged", {}};
        return;
    }
    if (contents->operations < block.operations || contents->syncs < block.syncs) {
        round.fault = Gap{GapReason::Failed, "the probe's counters ran backwards", {}};
    }
    const Nanoseconds madeAt = round.sinceBoot(contents->created, process_.started);
    if (!std::exchange(announced_, true)) {
        add(batch, "probe.created", toSeconds(madeAt));
    }
    // The counts of a block that was found late go back to before this tick.
    const Nanoseconds from = block.seen ? round.since : std::min(round.since, madeAt - round.suspended);
    if (from < round.since) {
        round.rateQualifier = Qualifier::Approximate;
    }
    const Counts progress = advance(block, *contents);
    round.rate.operations += progress.operations / toSeconds(round.now - from);
    round.rate.syncs += progress.syncs / toSeconds(round.now - from);

    allowance_ -= std::min(allowance_, contents->checkpoints.size());
    dropped_ += static_cast<double>(contents->dropped);
    addCheckpoints(block, *contents, round, batch);
    if (!block.retired) {
        addTo(round.pending, contents->pending);
        // The blocks of one process describe one heap.
        round.heapUsed = std::max(round.heapUsed, contents->heapUsed);
        round.heapReserved = std::max(round.heapReserved, contents->heapReserved);
        round.values.insert(contents->values.begin(), contents->values.end());
    }
}

void ProbeMeter::addCheckpoints(Block& block, BlockContents& contents, Round& round, Batch& batch) const
{
    // What other blocks had counted at that moment is not known.
    const auto countAt = [&](double total, std::uint64_t ownNow, std::uint64_t ownThen) {
        const bool exact = blocks_.size() == 1 || total == static_cast<double>(ownNow);
        return Reading(total - static_cast<double>(ownNow - std::min(ownNow, ownThen)),
                       exact ? Qualifier::None : Qualifier::Approximate);
    };
    for (BlockContents::Mark& mark : contents.checkpoints) {
        block.lastCheckpoint = round.sinceBoot(mark.time, block.lastCheckpoint);
        batch.events.push_back(
            {.kind = Event::Kind::Marker,
             .time = block.lastCheckpoint,
             .process = process_,
             .text = std::move(mark.label),
             .checkpoint = Checkpoint{.time = block.lastCheckpoint,
                                      .operations = countAt(total_.operations, block.operations, mark.operations),
                                      .syncs = countAt(total_.syncs, block.syncs, mark.syncs)}});
    }
}

void ProbeMeter::addLevels(const Round& round, Batch& batch)
{
    for (const auto& [what, level] :
         {std::pair(MetricId("probe.pending"), round.pending), std::pair(MetricId("probe.heap.used"), round.heapUsed),
          std::pair(MetricId("probe.heap.reserved"), round.heapReserved)}) {
        if (level) {
            add(batch, what, *level);
        }
    }
    for (const auto& [name, number] : round.values) {
        const bool finite = std::isfinite(number);
        if (finite && std::abs(number) >= largeValue) {
            largeValues_.insert(name);
        }
        const Reading reading =
            finite ? Reading(number) : Gap{GapReason::Failed, "the program's value is NaN or infinite", {}};
        if (!finite || std::abs(number) < largeValue) {
            add(batch, "probe.value", reading, name);
        }
        if (largeValues_.contains(name)) {
            add(batch, "probe.value.large", reading, name);
        }
    }
}

void ProbeMeter::add(Batch& batch, MetricId what, Reading reading, std::string part) const
{
    batch.add(what, {.process = process_, .part = std::move(part)}, std::move(reading), {"probe"});
}

} // namespace loadline

#include "core/collect/dram/bandwidth.h"

#include "core/collect/dram/dram_report.h"

#include <algorithm>
#include <set>

namespace loadline {
namespace {

constexpr double minReliableShare = 0.25;
constexpr Nanoseconds minReliableTime = std::chrono::milliseconds(10);

/// The progress of all three totals. Scaling the totals first and subtracting then could give a negative rate.
std::optional<PerfCount> progressOf(const CounterInterval& interval)
{
    const auto& [counter, before, after] = interval;
    if (!before || !after || after->count < before->count || after->enabled <= before->enabled ||
        after->running < before->running) {
        return std::nullopt;
    }
    constexpr std::uint64_t saturated = (std::uint64_t{1} << 48U) - 1;
    if (counter->source.saturates && after->count == saturated) {
        return std::nullopt;
    }
    return PerfCount{after->count - before->count, after->enabled - before->enabled, after->running - before->running};
}

double scheduledShare(const PerfCount& progress)
{
    return std::min(toSeconds(progress.running) / toSeconds(progress.enabled), 1.0);
}

class Sum {
public:
    void add(const DramCounter& counter, const std::optional<PerfCount>& progress)
    {
        ++expected_;
        if (!progress || progress->running == Nanoseconds{0}) {
            return;
        }
        ++answered_;
        // Count × enabled ÷ running makes up for multiplexing, and dividing by enabled makes that a rate.
        const double rate = static_cast<double>(progress->count) * counter.bytesPerCount / toSeconds(progress->running);
        const bool unreliable = scheduledShare(*progress) < minReliableShare || progress->running < minReliableTime;
        const Qualifier qualifier = unreliable ? Qualifier::Unreliable : counter.source.qualifier;
        jumped_ = jumped_ || rate > counter.source.ceiling;
        total_.add(rate, qualifier);
        if (counter.traffic != Traffic::Both) {
            (counter.traffic == Traffic::Read ? read_ : write_).add(rate, qualifier);
        }
    }

    double coverage() const { return 100.0 * static_cast<double>(answered_) / static_cast<double>(expected_); }

    Bandwidth bandwidth() const
    {
        if (answered_ < expected_ || jumped_) {
            const Reading gap = jumped_ ? impossibleJump() : coverageGap(answered_, expected_);
            return {gap, gap, gap};
        }
        return {read_.reading(), write_.reading(), total_.reading()};
    }

private:
    struct Part {
        double rate = 0;
        Qualifier qualifier = Qualifier::None;

        void add(double more, Qualifier its)
        {
            rate += more;
            qualifier = qualifier == Qualifier::Unreliable ? qualifier : its;
        }
        Reading reading() const { return {rate, qualifier}; }
    };

    Part read_;
    Part write_;
    Part total_;
    bool jumped_ = false;
    std::size_t expected_ = 0;
    std::size_t answered_ = 0;
};

} // namespace

Gap impossibleJump()
{
    return {GapReason::Failed, "a counter jumped by more than the memory can move", {}};
}

DramUsage measureBandwidth(std::span<const CounterInterval> intervals)
{
    std::map<int, Sum> sockets;
    for (const CounterInterval& interval : intervals) {
        if (interval.counter->socket) {
            sockets.try_emplace(*interval.counter->socket);
        }
    }
    Sum machine;
    std::optional<double> minShare;
    for (const CounterInterval& interval : intervals) {
        const auto progress = progressOf(interval);
        machine.add(*interval.counter, progress);
        for (auto& [socket, sum] : sockets) {
            // A counter whose place is unknown may be missing from any socket.
            if (interval.counter->socket.value_or(socket) == socket) {
                sum.add(*interval.counter, progress);
            }
        }
        if (progress) {
            minShare = std::min(minShare.value_or(1), scheduledShare(*progress));
        }
    }

    DramUsage usage{.machine = machine.bandwidth(),
                    .coverage = machine.coverage(),
                    .scheduled = minShare ? Reading(*minShare * 100) : coverageGap(0, intervals.size())};
    for (const auto& [socket, sum] : sockets) {
        usage.sockets.emplace(socket, sum.bandwidth());
    }
    return usage;
}

int activeChannels(std::span<const CounterInterval> intervals)
{
    std::set<std::string_view> active;
    for (const auto& [counter, before, after] : intervals) {
        if (counter->channel.empty() || !after || after->running == Nanoseconds{0}) {
            return 0;
        }
        if (after->count > 0) {
            active.insert(counter->channel);
        }
    }
    return static_cast<int>(active.size());
}

} // namespace loadline

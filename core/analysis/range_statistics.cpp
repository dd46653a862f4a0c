#include "core/analysis/range_statistics.h"

#include "core/analysis/percentile_search.h"
#include "core/model/foreign_metrics.h"

#include <algorithm>
#include <bit>

namespace loadline {
namespace {

using namespace std::chrono_literals;

/// A slow series' sample can end this long after the range and still reach into it, though none was seen within it.
constexpr Nanoseconds minLookAhead = 10s;

/// The bits of a double are in its order once those of a negative one are turned over. This is its own inverse.
std::int64_t ordered(std::int64_t bits)
{
    return bits < 0 ? bits ^ std::numeric_limits<std::int64_t>::max() : bits;
}

/// An integer for PercentileSearch, which needs the fewest passes with steps. A foreign metric has no fixed step.
std::int64_t sortKey(const Metric& metric, double value)
{
    return isForeign(metric) ? ordered(std::bit_cast<std::int64_t>(value)) : metric.toSteps(value);
}

double valueOfKey(const Metric& metric, std::int64_t key)
{
    return isForeign(metric) ? std::bit_cast<double>(ordered(key)) : metric.fromSteps(key);
}

/// The part of the sample's span that lies in `range`. A sample with no span counts where it is.
std::optional<TimeRange> clip(Nanoseconds time, Nanoseconds span, TimeRange range)
{
    const TimeRange part{std::max(time - span, range.from), std::min(time, range.to)};
    return part.from < part.to || (span == 0ns && range.contains(time)) ? std::optional(part) : std::nullopt;
}

class Measurement {
public:
    Measurement(TimeRange range, RangeLimits limits) : range_(range), limits_(limits), thinAt_(limits.series) {}

    /// False if it was stopped.
    bool readAll(FrameSource& source, const std::stop_token& stop)
    {
        while (const FramePtr frame = source.next()) {
            if (stop.stop_requested()) {
                return false;
            }
            directory_.update(*frame);
            for (const SeriesInfo& info : frame->series) {
                Entry& entry = entries_[{info.subject, info.metric->id}];
                entry.figures.series.metric = info.metric;
                entry.figures.series.subject = info.subject;
                byId_[info.id] = &entry;
            }
            takeSamples(*frame, true);
            if (entries_.size() > thinAt_) {
                thin(frame->time);
            }
            lastFrame_ = frame->time;
            if (frame->time - range_.to >= lookAhead_) {
                break;
            }
        }
        takeNames();
        return true;
    }

    /// Reads the same frames for the percentiles that are still open, though a live recording has grown since.
    bool readAgain(FrameSource& source, const std::stop_token& stop)
    {
        byId_.clear();
        for (FramePtr frame = source.next(); frame && frame->time <= lastFrame_; frame = source.next()) {
            if (stop.stop_requested()) {
                return false;
            }
            for (const SeriesInfo& info : frame->series) {
                const auto found = entries_.find({info.subject, info.metric->id});
                if (found != entries_.end() && !found->second.percentile.done()) {
                    byId_[info.id] = &found->second;
                }
            }
            takeSamples(*frame, false);
        }
        return true;
    }

    /// Returns whether another is needed.
    bool endPass()
    {
        open_ = 0;
        for (auto& [key, entry] : entries_) {
            if (!entry.percentile.done()) {
                entry.percentile.endPass();
                open_ += entry.percentile.done() ? 0 : 1;
            }
        }
        return open_ > 0;
    }

    RangeStatistics take()
    {
        RangeStatistics statistics{.range = range_, .leftOut = leftOut_, .incomplete = incomplete_};
        for (auto& [key, entry] : entries_) {
            if (const auto found = entry.percentile.result()) {
                entry.figures.percentile95 = valueOfKey(*entry.figures.series.metric, *found);
            }
            if (entry.figures.sampled()) {
                statistics.series.push_back(std::move(entry.figures));
            }
        }
        return statistics;
    }

private:
    struct Entry {
        RangeSeries figures;
        PercentileSearch percentile{95};
        bool exited = false;
    };
    /// By meaning, since a process that is watched twice has two series of each metric.
    using Entries = std::map<std::pair<Subject, MetricId>, Entry>;

    void takeSamples(const Frame& frame, bool firstPass)
    {
        const std::size_t sharers = std::max<std::size_t>(firstPass ? entries_.size() : open_, 1);
        const std::size_t bins = std::bit_floor(std::max<std::size_t>(limits_.bins / sharers, 32));
        for (const Sample& sample : frame.samples) {
            const auto part = clip(frame.time, sample.span, range_);
            const auto found = part ? byId_.find(sample.series) : byId_.end();
            if (found == byId_.end()) {
                continue;
            }
            RangeSeries& figures = found->second->figures;
            if (const auto value = sample.reading.value()) {
                const auto weight = static_cast<double>(std::max(part->length(), 1ns).count());
                found->second->percentile.add(sortKey(*figures.series.metric, *value), weight, bins);
            } else if (!figures.gap) {
                figures.gap = sample.reading;
            }
            if (firstPass) {
                figures.extend(Summary::of(part->to, part->length(), sample.reading));
                lookAhead_ = std::max(lookAhead_, sample.span);
            }
        }
    }

    void takeNames()
    {
        for (auto& [key, entry] : entries_) {
            entry.figures.nameFrom(directory_);
            entry.exited = entry.exited || directory_.exitTime(key.first.process, key.first.thread).has_value();
        }
    }

    /// The limit on series decides when tasks are forgotten, since all are named only at the end.
    void thin(Nanoseconds now)
    {
        takeNames();
        directory_.forgetExited(now);
        std::erase_if(byId_, [](const auto& known) { return known.second->exited; });
        std::vector<Entries::iterator> exited;
        for (auto entry = entries_.begin(); entry != entries_.end(); ++entry) {
            if (entry->second.exited) {
                exited.push_back(entry);
            }
        }
        std::ranges::sort(exited, {}, [](Entries::iterator entry) { return entry->second.figures.summary.covered; });
        exited.resize(std::min(exited.size(), entries_.size() - limits_.series * 3 / 4));
        for (const auto entry : exited) {
            if (const RangeSeries& figures = entry->second.figures; figures.sampled()) {
                ++leftOut_;
                incomplete_.insert(figures.series.metric);
            }
            entries_.erase(entry);
        }
        thinAt_ = std::max(limits_.series, entries_.size() * 4 / 3);
    }

    TimeRange range_;
    RangeLimits limits_;
    std::size_t thinAt_;
    std::size_t leftOut_ = 0;
    std::set<const Metric*> incomplete_;
    std::size_t open_ = 0;
    Nanoseconds lookAhead_ = minLookAhead;
    Nanoseconds lastFrame_{};
    Directory directory_;
    Entries entries_;
    std::unordered_map<SeriesId, Entry*> byId_;
};

} // namespace

void RangeSeries::extend(const Summary& later)
{
    if (later.count > 0) {
        growth.first = summary.count == 0 ? later.mean : growth.first;
        growth.last = later.mean;
        growth.rise = summary.count == 0 ? 0 : std::max(growth.rise, later.maximum - summary.minimum);
    }
    if (sampled()) {
        summary.extend(later);
    } else {
        summary = later;
    }
}

void RangeSeries::nameFrom(const Directory& directory)
{
    if (const ProcessInfo* process = directory.process(series.subject.process)) {
        series.process = process->name;
        unwatched = !process->watched;
    }
    if (const ThreadInfo* thread = directory.thread(series.subject.thread)) {
        series.thread = thread->name;
    }
    if (const DeviceInfo* device = directory.device(series.subject.device)) {
        series.device = device->name;
    }
}

bool RangeSeries::coversPartOf(TimeRange range) const
{
    return summary.hasGap || summary.covered < range.length() - range.length() / 100;
}

std::optional<RangeStatistics> measureRange(const FrameOpener& open, TimeRange range, const std::stop_token& stop,
                                            RangeLimits limits)
{
    const Nanoseconds start = std::max(range.from, 0ns);
    Measurement measurement(range, limits);
    if (!measurement.readAll(*open(start), stop)) {
        return std::nullopt;
    }
    while (measurement.endPass()) {
        if (!measurement.readAgain(*open(start), stop)) {
            return std::nullopt;
        }
    }
    return measurement.take();
}

} // namespace loadline

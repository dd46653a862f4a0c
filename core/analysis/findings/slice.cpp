#include "core/analysis/findings/slice.h"

#include "core/analysis/findings/names.h"
#include "core/model/foreign_metrics.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace loadline {
namespace {

using namespace std::chrono_literals;

/// A second, less the jitter of the ticks.
constexpr Nanoseconds minSlice = 950ms;
constexpr Nanoseconds widening = 2s;
/// Most series are read at least every 2 s. For a slower one, its last value stands in.
constexpr Nanoseconds holdBack = widening + 2s;

/// Most series are the details of each thread, core and interface, and no rule reads those or a foreign metric.
bool isReadByRules(const SeriesInfo& series, const Recording& recording)
{
    constexpr auto ofThreads = std::to_array<MetricId>({"thread.cpu", "thread.wait", "thread.switches.voluntary"});
    const MetricId id = series.metric->id;
    const std::string& part = series.subject.part;
    if (isForeign(*series.metric)) {
        return false;
    }
    if (series.subject.thread) {
        return id == "thread.state" ? part == "disk" || part == "sleeping" : std::ranges::count(ofThreads, id) > 0;
    }
    // A CSV does not state the number of CPUs, so theirs are counted.
    return part.empty() || id != "cpu.utilization" || recording.logicalCpus == 0;
}

} // namespace

/// Of one series within a slice. Times are in seconds.
struct Slice::Coverage {
    double integral = 0;
    double integralOfSquare = 0;
    double measured = 0;
    double recorded = 0; ///< Gaps included.
};

Slice Slice::widened() const
{
    const TimeRange extent = stream_->extent();
    return {*stream_, {std::max(range_.from - widening, extent.from), std::min(range_.to + widening, extent.to)}};
}

const Recording& Slice::recording() const
{
    return stream_->recording_;
}

const Directory& Slice::directory() const
{
    return stream_->directory_;
}

Slice::Coverage Slice::coverageOf(const RecentSeries& series) const
{
    Coverage coverage;
    const auto cover = [&](TimeRange range, const RecentSeries::Piece& piece) {
        const double seconds = toSeconds(std::min(range.to, range_.to) - std::max(range.from, range_.from));
        if (seconds > 0) {
            coverage.recorded += seconds;
            coverage.measured += piece.mean ? seconds : 0;
            coverage.integral += piece.mean.value_or(0) * seconds;
            coverage.integralOfSquare += piece.meanSquare * seconds;
        }
    };
    for (const RecentSeries::Piece& piece : series.pieces) {
        cover(piece.range, piece);
    }
    if (!series.pieces.empty()) {
        // Until the next sample is overdue, the last one stands in for it.
        const RecentSeries::Piece& last = series.pieces.back();
        if (last.range.to < range_.to && stream_->extent().to - last.range.to <= 2 * series.lastSpan) {
            const Subject& subject = series.subject();
            cover({last.range.to, directory().exitTime(subject.process, subject.thread).value_or(range_.to)}, last);
        }
    }
    return coverage;
}

RecentList Slice::everySeries(MetricId metricId) const
{
    RecentList list = stream_->byMetric_[metricId.index()];
    std::erase_if(list, [this](const RecentSeries* series) { return coverageOf(*series).recorded <= 0; });
    return list;
}

RecentList Slice::series(MetricId metricId, std::optional<std::string_view> part) const
{
    RecentList list = stream_->byMetric_[metricId.index()];
    std::erase_if(list, [&](const RecentSeries* series) {
        const Subject& subject = series->subject();
        return (subject.process && !series->watched()) || (part && subject.part != *part) ||
               coverageOf(*series).recorded <= 0;
    });
    return list;
}

bool Slice::isYetToBegin(MetricId metricId) const
{
    return series(metricId).empty() &&
           std::ranges::any_of(stream_->byMetric_[metricId.index()], [this](const auto* each) {
               return each->watched() && !each->pieces.empty() && each->pieces.front().range.from >= range_.to;
           });
}

const RecentSeries* Slice::find(MetricId metricId, const Subject& subject) const
{
    const RecentList& list = stream_->byMetric_[metricId.index()];
    const auto found = std::ranges::find_if(list, [&](const RecentSeries* series) {
        return series->subject() == subject && coverageOf(*series).recorded > 0;
    });
    return found == list.end() ? nullptr : *found;
}

std::optional<double> Slice::mean(const RecentSeries* series) const
{
    const Coverage coverage = series != nullptr ? coverageOf(*series) : Coverage{};
    return coverage.measured > 0 ? std::optional(coverage.integral / coverage.measured) : std::nullopt;
}

std::optional<double> Slice::share(const RecentSeries* series) const
{
    const Coverage coverage = series != nullptr ? coverageOf(*series) : Coverage{};
    if (coverage.measured <= 0) {
        return std::nullopt;
    }
    return coverage.integral / coverage.measured * coverage.recorded / toSeconds(range_.length());
}

double Slice::deviation(const RecentSeries& series) const
{
    const Coverage coverage = coverageOf(series);
    if (coverage.measured <= 0) {
        return 0;
    }
    const double average = coverage.integral / coverage.measured;
    return std::sqrt(std::max(coverage.integralOfSquare / coverage.measured - average * average, 0.0));
}

std::optional<double> Slice::total(const RecentList& list) const
{
    std::optional<double> sum;
    for (const RecentSeries* series : list) {
        if (const auto value = share(series)) {
            sum = sum.value_or(0) + *value;
        }
    }
    return sum;
}

std::string Slice::whyMissing(MetricId metricId, std::string_view what) const
{
    const RecentList list = series(metricId);
    const auto missing = std::ranges::find_if(list, [this](const RecentSeries* each) { return !mean(each); });
    return whyNoValue(what, missing != list.end() ? (*missing)->last : std::nullopt);
}

SliceStream::SliceStream(Recording recording, Nanoseconds from)
    : recording_(std::move(recording)), from_(from), byMetric_(allMetrics().size())
{
}

void SliceStream::declare(const Frame& frame)
{
    forget(directory_.advance(frame, horizon())); // With long ticks, the slices still to be judged reach far back.
    for (const SeriesInfo& declared : frame.series) {
        if (!series_.contains(declared.id) && isReadByRules(declared, recording_)) {
            byMetric_[declared.metric->id.index()].push_back(&series_[declared.id]);
        }
        if (const auto found = series_.find(declared.id); found != series_.end()) {
            found->second.info = directory_.series(declared.id);
            found->second.process = directory_.process(declared.subject.process);
        }
    }
}

Nanoseconds SliceStream::horizon() const
{
    return (closed_.empty() ? openedAt_ : closed_.front().from) - widening;
}

void SliceStream::closeSlice()
{
    if (extent_->to > openedAt_) {
        closed_.push_back({openedAt_, extent_->to});
        openedAt_ = extent_->to;
    }
}

void SliceStream::advanceTo(const Frame& frame)
{
    const Nanoseconds start =
        std::max(frame.time - std::ranges::max_element(frame.samples, {}, &Sample::span)->span, from_);
    if (!extent_) {
        extent_ = {start, start};
        openedAt_ = start;
    } else if (start > extent_->to + minSlice) { // Nothing was recorded in between.
        closeSlice();
        openedAt_ = start;
    }
    extent_->to = frame.time;
}

void SliceStream::add(RecentSeries& series, Nanoseconds time, const Sample& sample) const
{
    const auto value = sample.reading.qualifier() == Qualifier::Unreliable ? std::nullopt : sample.reading.value();
    const bool qualified = value && sample.reading.qualifier() != Qualifier::None;
    series.last = sample.reading;
    series.lastSpan = sample.span;
    series.peak = std::max(series.peak, value.value_or(0));

    std::vector<RecentSeries::Piece>& pieces = series.pieces;
    const TimeRange range{time - sample.span, time};
    const double square = value ? *value * *value : 0;
    if (RecentSeries::Piece* last = pieces.empty() ? nullptr : &pieces.back();
        last != nullptr && last->range.to == range.from && last->range.from >= openedAt_ &&
        last->mean.has_value() == value.has_value() && last->qualified == qualified) {
        last->range.to = time;
        if (value && last->mean) {
            const double weight = toSeconds(sample.span) / toSeconds(last->range.length());
            *last->mean += (*value - *last->mean) * weight;
            last->meanSquare += (square - last->meanSquare) * weight;
        }
        return;
    }
    const Nanoseconds oldest = horizon();
    std::erase_if(pieces, [oldest](const RecentSeries::Piece& piece) { return piece.range.to <= oldest; });
    pieces.push_back({range, value, square, qualified});
}

void SliceStream::forget(const std::vector<SeriesId>& gone)
{
    if (gone.empty()) {
        return;
    }
    for (const SeriesId id : gone) {
        if (const auto found = series_.find(id); found != series_.end()) {
            found->second.info = nullptr;
        }
    }
    for (RecentList& list : byMetric_) {
        std::erase_if(list, [](const RecentSeries* series) { return series->info == nullptr; });
    }
    std::erase_if(series_, [](const auto& entry) { return entry.second.info == nullptr; });
}

void SliceStream::append(const Frame& frame, const Visit& visit)
{
    declare(frame);
    if (frame.samples.empty() || frame.time <= extent().to) {
        return;
    }
    advanceTo(frame);
    for (const Sample& sample : frame.samples) {
        if (const auto found = series_.find(sample.series); found != series_.end() && sample.span > 0ns) {
            add(found->second, frame.time, sample);
        }
    }
    if (frame.time - openedAt_ >= minSlice) {
        closeSlice();
    }
    for (; !closed_.empty() && closed_.front().to + holdBack <= frame.time; closed_.pop_front()) {
        visit({*this, closed_.front()});
    }
}

void SliceStream::visitPending(const Visit& visit) const
{
    for (const TimeRange range : closed_) {
        visit({*this, range});
    }
    if (extent_ && extent_->to > openedAt_) {
        visit({*this, {openedAt_, extent_->to}});
    }
}

} // namespace loadline

#pragma once

#include "core/model/directory.h"

#include <deque>
#include <functional>
#include <unordered_map>

namespace loadline {

/// The last few seconds of one series.
struct RecentSeries {
    /// Neighbouring samples, as one.
    struct Piece {
        TimeRange range;
        std::optional<double> mean; ///< None for a gap or an unreliable value.
        double meanSquare = 0;
        bool qualified = false; ///< Its samples are estimates or bounds.
    };

    const SeriesInfo* info = nullptr;
    const ProcessInfo* process = nullptr; ///< Null if it is about none that is known.
    std::vector<Piece> pieces;
    std::optional<Reading> last;
    Nanoseconds lastSpan{};
    double peak = 0; ///< Of all its values so far.

    const Subject& subject() const { return info->subject; }
    bool watched() const { return process != nullptr && process->watched; }
};

using RecentList = std::vector<const RecentSeries*>;

class SliceStream;

/// What a rule judges at a time: about a second of a recording, or one sample's span if that is longer.
class Slice {
public:
    Slice(const SliceStream& stream, TimeRange range) : stream_(&stream), range_(range) {}

    TimeRange range() const { return range_; }
    /// With 2 s on either side, so that a training step's bursts and sampled states even out.
    Slice widened() const;
    const Recording& recording() const;
    const Directory& directory() const;

    /// The metric's series that were recorded in the slice, about whatever process.
    RecentList everySeries(MetricId metricId) const;
    /// Those that are about the machine, a device or a watched process; with `part`, only those that have it.
    RecentList series(MetricId metricId, std::optional<std::string_view> part = {}) const;
    /// Whether watched processes have the metric only after the slice.
    bool isYetToBegin(MetricId metricId) const;
    /// Null if there is none.
    const RecentSeries* find(MetricId metricId, const Subject& subject = {}) const;

    /// None for a null series.
    std::optional<double> mean(const RecentSeries* series) const;
    /// The mean of a series whose task may have lived for only a part of the slice, and counts for that part.
    std::optional<double> share(const RecentSeries* series) const;
    /// The standard deviation of its samples; 0 with none.
    double deviation(const RecentSeries& series) const;
    /// The sum of the shares; none if no series has a value.
    std::optional<double> total(const RecentList& list) const;

    /// "`what` was not recorded", or the reason of the gap that the metric has in its place.
    std::string whyMissing(MetricId metricId, std::string_view what) const;

private:
    struct Coverage;
    Coverage coverageOf(const RecentSeries& series) const;

    const SliceStream* stream_;
    TimeRange range_;
};

/// Cuts frames into slices. It holds each back until the slower series have been read too, and keeps no more than that.
class SliceStream {
public:
    using Visit = std::function<void(const Slice&)>;

    /// What lies before `from` is left out.
    SliceStream(Recording recording, Nanoseconds from);
    SliceStream(const SliceStream&) = delete;
    SliceStream& operator=(const SliceStream&) = delete;

    /// Visits the slices that the frame completes.
    void append(const Frame& frame, const Visit& visit);
    /// Visits the slices that are still held back, as they stand.
    void visitPending(const Visit& visit) const;

    /// From the start of the first sample to the end of the last.
    TimeRange extent() const { return extent_.value_or(TimeRange{from_, from_}); }

private:
    friend class Slice;

    void declare(const Frame& frame);
    void advanceTo(const Frame& frame);
    void add(RecentSeries& series, Nanoseconds time, const Sample& sample) const;
    void closeSlice();
    void forget(const std::vector<SeriesId>& gone);
    /// No slice that is still to come looks further back.
    Nanoseconds horizon() const;

    Recording recording_;
    Nanoseconds from_;
    Directory directory_;
    std::unordered_map<SeriesId, RecentSeries> series_;
    std::vector<RecentList> byMetric_; ///< By MetricId::index().
    std::optional<TimeRange> extent_;
    std::deque<TimeRange> closed_;
    Nanoseconds openedAt_{};
};

} // namespace loadline

#pragma once

#include "core/formats/merge/task_merge.h"

#include <unordered_map>

namespace loadline::merging {

/// One series for each metric and subject of a host. At any time it has the readings of one input only, so no
/// moment is counted twice, and it goes on with another's when that one ends, falls silent or has a gap.
class SeriesMerge {
public:
    /// `tasks` must outlive it.
    SeriesMerge(std::size_t inputs, int logicalCpus, TaskMerge& tasks);

    /// Adds to `merged` the samples of `frame` that count, and declares their series. They are left unsorted.
    void add(InputId input, const Frame& frame, Frame& merged);
    void end(InputId input);
    /// Forgets the series of the tasks that are gone.
    void forget();

private:
    using Key = std::pair<std::size_t, Subject>; ///< With MetricId::index().

    struct Series {
        std::optional<SeriesInfo> told; ///< None until its first sample.
        InputId owner = 0;              ///< Of its last sample, as is the rest.
        Nanoseconds until{};
        Nanoseconds span{};
        bool hasValue = false;
    };
    /// A series as one input has it.
    struct Offer {
        SeriesInfo info;
        Series* series = nullptr;
    };
    struct Input {
        std::unordered_map<SeriesId, Offer> offers;
        bool ended = false;
    };

    bool counts(InputId input, const SeriesInfo& info) const;
    bool takesOver(const Series& series, Nanoseconds time, const Sample& sample) const;
    Reading readingOf(InputId input, const SeriesInfo& info, const Reading& reading) const;
    void append(InputId input, const Offer& offer, const Sample& sample, Frame& merged);

    std::vector<Input> inputs_;
    int logicalCpus_;
    TaskMerge& tasks_;
    std::map<Key, Series> series_;
    SeriesId nextId_ = 0;
};

} // namespace loadline::merging

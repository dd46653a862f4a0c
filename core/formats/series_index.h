#pragma once

#include "core/model/directory.h"

#include <unordered_map>

namespace loadline {

/// A series with the last names that its process, thread and device had.
struct NamedSeries {
    const Metric* metric = nullptr;
    Subject subject;
    std::string process;
    std::string thread;
    std::string device;

    /// When the thread, or else the process, started. Negative if that is unknown.
    std::chrono::milliseconds started() const { return (subject.thread ? subject.thread : subject.process).started; }
};

/// Numbers the series that have samples, from 0 and without holes. Series of one metric and subject share a number,
/// as when a process is watched twice.
class SeriesIndex {
public:
    /// Takes in the frame's declarations.
    void declare(const Frame& frame) { directory_.update(frame); }
    /// A series that is asked for the first time gets the next number. None if it was never declared.
    std::optional<std::size_t> numberOf(SeriesId id);
    /// By number.
    std::vector<NamedSeries> series() const;

private:
    Directory directory_; ///< Forgets nothing, since series() names every series at the end.
    std::unordered_map<SeriesId, std::size_t> byId_;
    std::map<std::pair<std::size_t, Subject>, std::size_t> byMeaning_; ///< By MetricId::index().
    std::vector<SeriesId> firstIds_;
};

} // namespace loadline

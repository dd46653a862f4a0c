#pragma once

#include "core/model/directory.h"
#include "core/model/entities.h"

#include <algorithm>
#include <optional>
#include <unordered_map>

namespace loadline::prometheus {

/// Picks the busiest threads, up to a cap. Every change starts new series in Prometheus, so a thread keeps its place
/// until another has been clearly busier for a while.
class ThreadChoice {
public:
    explicit ThreadChoice(std::size_t cap) : cap_(cap) {}

    /// `cpu` is the thread's percentage over `span`; none if it could not be read.
    void note(TaskId thread, std::optional<double> cpu, Nanoseconds span);
    void forget(TaskId thread) { threads_.erase(thread); }
    void choose();

    bool chosen(TaskId thread) const;
    std::size_t omitted() const { return threads_.size() - std::min(cap_, threads_.size()); }

private:
    struct Thread {
        double load = 0;
        bool chosen = false;
    };

    std::size_t cap_;
    bool anyChosen_ = false;
    std::unordered_map<TaskId, Thread> threads_;
};

class Page;

/// The present state of a live recording, as a scrape shows it. Use it from one thread at a time.
class Exposition {
public:
    /// `threads` is the most threads that get series of their own.
    Exposition(Recording recording, Nanoseconds tickInterval, std::size_t threads);

    /// `taken` is when the frame was made, by the wall clock as it is set now.
    void append(const Frame& frame, WallTime taken);
    /// Whether a newest frame of this age is too old to stand for the present.
    bool isLate(Nanoseconds age) const;
    /// If `late`, every value gives way to a gap.
    std::string text(bool late = false) const;

private:
    struct Series {
        Reading reading = 0.0;
        double integral = 0;   ///< Of value times seconds.
        Nanoseconds expires{}; ///< A series can end without a word, as when a process lets go of a GPU.
    };

    void addSample(const Sample& sample);
    void dropEnded(bool anyExit);
    void describeHost(Page& page, bool late) const;
    void describeSeries(Page& page, const SeriesInfo& info, const Reading& reading, double integral) const;

    Recording recording_;
    Nanoseconds interval_;
    Directory directory_;
    std::map<SeriesId, Series> series_;
    ThreadChoice threads_;
    bool withThreads_;
    std::map<std::string, std::uint64_t> deviceEvents_;
    std::uint64_t oomKills_ = 0;
    Nanoseconds time_{};
    WallTime taken_;
};

} // namespace loadline::prometheus

#pragma once

#include "core/formats/prometheus/thread_choice.h"
#include "core/model/directory.h"

namespace loadline::prometheus {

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

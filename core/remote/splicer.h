#pragma once

#include "core/model/repeated_checkpoints.h"
#include "core/remote/bounded_directory.h"
#include "core/remote/messages.h"

namespace loadline::remote {

/// Joins the frames of one agent after another, and the outages between them, into one recording on our clock. The
/// result keeps the promises of frame.h, whether or not the agents do.
class Splicer {
public:
    /// The frames that follow are a new agent's, which found these of alive() to have exited. Their times count
    /// from `startSinceBoot`, on their host's clock.
    void beginAgent(std::vector<Task> gone, Nanoseconds startSinceBoot = {});
    /// `frame` ended at our `time`, and `theirs` declares its series. Throws capture::OverLimit, and then
    /// takes nothing in.
    FramePtr add(Frame frame, const Directory& theirs, Nanoseconds time);
    /// Gives each series that was being fed this gap, from where it left off until `time`.
    FramePtr interrupt(const Gap& gap, Nanoseconds time);
    /// It goes into the first frame that reaches its time, or falls short by no more than `slack`.
    void mark(Event marker, Nanoseconds slack = {});

    bool hasMarkers() const { return !markers_.empty(); }
    std::vector<Task> alive() const;
    /// Of the last frame.
    Nanoseconds time() const { return time_; }

private:
    using Key = std::pair<const Metric*, Subject>;
    struct Last {
        Nanoseconds time{};
        Nanoseconds span{};
        std::optional<Nanoseconds> theirTime; ///< None unless the present agent gave it.
        bool off = false;
    };
    struct Marker {
        Event event;
        Nanoseconds slack{};
    };

    void catchUp(Frame& frame);
    void declareSeries(Frame& frame);
    void placeSamples(Frame& frame, const Directory& theirs, Nanoseconds theirTime);
    void placeEvents(Frame& frame);
    void forget(const std::vector<SeriesId>& series);
    Nanoseconds nextTime(Nanoseconds wanted) const;
    bool hasExited(const Subject& subject) const;

    BoundedDirectory directory_;
    std::map<Key, SeriesId> ids_;
    std::map<SeriesId, Last> last_;
    SeriesId nextId_ = 0;
    Nanoseconds time_{};
    std::vector<Marker> markers_;
    std::optional<std::vector<Task>> gone_; ///< Until the new agent's first frame.
    Nanoseconds agentStart_{};              ///< Since its host booted.
    std::size_t agents_ = 0;
    RepeatedCheckpoints repeats_;
    double missedTicks_ = 0;
    double missedByEarlierAgents_ = 0;
};

} // namespace loadline::remote

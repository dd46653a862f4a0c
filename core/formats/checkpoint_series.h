#pragma once

#include "core/model/digest.h"

#include <deque>

// Captures, the agent protocol, CSV, traces and reports give a Checkpoint as one sample each of the three series
// `probe.checkpoint.*`, in the frame of the tick that read it. Their part is its place among that tick's.
namespace loadline {

/// Turns the checkpoints of events into samples.
class CheckpointEncoder {
public:
    /// Its own series are numbered from here, above those that sources hand out.
    static constexpr SeriesId firstId = SeriesId{1} << 31;

    /// Give it every frame. The result has no event with a checkpoint, and is valid until the next call.
    const Frame& encode(const Frame& frame);
    const Frame& encode(Frame&& frame) = delete; ///< The result can be the argument.

private:
    void addSamples(TaskId process, const Checkpoint& checkpoint, std::map<TaskId, int>& places);
    SeriesId idOf(TaskId process, int place, std::size_t field);

    /// By process, place and field. A series that a file has declared keeps its id, and so its place among the rows.
    std::map<TaskId, std::map<std::pair<int, std::size_t>, SeriesId>> ids_;
    SeriesId nextId_ = firstId;
    std::vector<std::pair<TaskId, Checkpoint>> pending_; ///< Their ticks are still to come.
    std::vector<Sample> samples_;
    Frame encoded_;
};

/// Moves such samples into their markers. Samples that have no marker, as in a wide CSV, stay as they are.
class CheckpointDecoder {
public:
    void add(Frame frame);
    /// The next frame. In a CSV or a merged capture a marker can come some frames before its samples, so its frame is
    /// held back for a while, unless the input is `atEnd`.
    std::optional<Frame> take(bool atEnd);
    bool empty() const { return held_.empty(); }
    /// A digest still tells the checkpoints whose series have only one sample in it.
    void decode(Digest& digest);

private:
    struct Record;
    using Records = std::map<TaskId, std::map<std::pair<Nanoseconds, int>, Record>>; ///< By process, tick and place.
    using Markers = std::map<TaskId, std::deque<Event*>>;

    void declare(Frame& frame, Markers& markers);
    void note(Records& records, SeriesId series, const Point& point) const;
    static std::vector<SeriesId> attach(Records& records, Markers& markers, bool inOrder);

    Directory directory_; ///< Of these series only.
    std::deque<Frame> held_;
    std::size_t heldWeight_ = 0;
    Markers waiting_; ///< In `held_`.
};

} // namespace loadline

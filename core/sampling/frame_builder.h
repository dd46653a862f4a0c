#pragma once

#include "core/collect/batch.h"
#include "core/model/directory.h"
#include "core/model/repeated_checkpoints.h"

#include <functional>
#include <unordered_map>

namespace loadline {

/// Turns the collectors' batches into frames that keep the promises of frame.h.
class FrameBuilder {
public:
    /// `startSinceBoot` places tasks' start times in the recording.
    void setStart(Nanoseconds startSinceBoot) { startSinceBoot_ = startSinceBoot; }

    /// Opens the frame. Descriptions and events added before this belong to it too.
    void begin(Nanoseconds time);
    /// `source` is a literal. Only the `process` source may change the description of a process.
    void add(std::string_view source, Batch batch);
    /// Gives each series that the source was feeding this gap, from where it left off.
    void interrupt(std::string_view source, const Gap& gap);
    /// Takes only the descriptions and events. The source's next spans start here.
    void addBaseline(std::string_view source, Batch batch);
    /// Ends the series that `isOff` picks, each with one gap in the next frame.
    void switchOff(const std::function<bool(std::string_view source, const Metric&, const Subject&)>& isOff);
    FramePtr finish(const std::vector<SourceStatus>& sources, const std::vector<DeviceInfo>& devices);

    /// The newest reading of each series of `metric` that is being fed.
    std::vector<std::pair<Subject, Reading>> newest(const Metric& metric) const;

private:
    struct Key {
        const Metric* metric;
        Subject subject;

        bool operator==(const Key&) const = default;
    };
    struct KeyHash {
        std::size_t operator()(const Key& key) const noexcept;
    };
    struct Series;
    using Entry = std::pair<const Key, Series>;
    struct Series {
        SeriesId id = 0;
        std::string_view source;
        Method method;
        std::optional<Nanoseconds> time; ///< Of its last sample.
        Reading reading = 0.0;
        bool off = false;          ///< Until it is fed again.
        Entry* follower = nullptr; ///< The one that was measured next, last time.
    };
    struct Feed {
        Nanoseconds time{}; ///< Of its last batch.
        Nanoseconds baseline{};
    };

    void placeProbeTimes(Batch& batch, TimeRange tick);
    void addDescriptions(std::string_view source, Batch& batch);
    void addMeasurement(std::string_view source, Nanoseconds sinceLastBatch, Measurement& measurement);
    /// Says too whether the series is new.
    std::pair<Entry*, bool> findOrAdd(Measurement& measurement);
    void addSample(Series& series, Nanoseconds span, Reading reading);
    void addGap(const Key& key, Series& series, const Reading& gap);
    void markSwitchedOff();
    void placeEvents();
    void forget(const std::vector<SeriesId>& ended);
    bool isCurrent(const Series& series) const;

    Nanoseconds startSinceBoot_{};
    Nanoseconds previousTime_{};
    Frame frame_;
    std::map<TaskId, ProcessInfo> processes_; ///< Described for the open frame.
    std::map<TaskId, ThreadInfo> threads_;
    Directory directory_;
    RepeatedCheckpoints repeats_; ///< A probe is found anew each time that its process is watched.
    std::unordered_map<Key, Series, KeyHash> series_;
    Entry* measuredLast_ = nullptr;
    std::vector<Key> switchedOff_; ///< Since the last frame.
    std::map<std::string_view, Feed> feeds_;
    SeriesId nextId_ = 0;
};

} // namespace loadline

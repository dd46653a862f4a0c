#pragma once

#include "core/model/entities.h"
#include "core/model/metric.h"
#include "core/model/reading.h"
#include "core/model/source.h"

#include <vector>

namespace loadline {

class Directory;

/// How a host's logical CPUs are grouped. Each count is 0 if unknown.
struct Topology {
    int cores = 0;
    int packages = 0;
    int numaNodes = 0;

    bool operator==(const Topology&) const = default;
};

/// What holds for a whole recording, which covers one host.
struct Recording {
    std::string host;
    WallTime start;
    int logicalCpus = 0; ///< 0 if unknown.
    std::string kernel;
    std::string recorder; ///< "Loadline 0.1.0"
    Topology topology;
    /// A hash of the boot and the PID namespace, within which a TaskId is unique. 0 if unknown.
    std::int64_t taskScope = 0;

    bool operator==(const Recording&) const = default;
};

/// Unique within a recording, handed out in rising order and never reused.
using SeriesId = std::uint32_t;

struct SeriesInfo {
    SeriesId id = 0;
    const Metric* metric = nullptr;
    Subject subject;
    std::string method; ///< Where the figures come from: "schedstat", "NVML".

    bool operator==(const SeriesInfo&) const = default;
};

/// True if the metric's values are times from the start of the recording.
bool holdsTimes(const Metric& metric);
/// Such a value as a time. One from a file can be anything, so it is limited to a range in which differences fit.
Nanoseconds timeFromValue(double seconds);

/// One series' reading, over the `span` that ends at its frame's time. Spans of an unbroken series touch. A gap is
/// repeated whenever a value was due, so time that no sample covers means only that the series was not recorded.
struct Sample {
    SeriesId series = 0;
    Nanoseconds span{};
    Reading reading;

    bool operator==(const Sample&) const = default;
};

/// What a probe had counted when its program made a checkpoint.
struct Checkpoint {
    Nanoseconds time{}; ///< When it was made, which is before its marker if the probe was found late.
    TimeRange tick;     ///< The span of the tick that read it.
    Reading operations = 0.0;
    Reading syncs = 0.0;

    bool operator==(const Checkpoint&) const = default;
};

struct Event {
    // Captures store these numbers: append only.
    enum class Kind : std::uint8_t { Start, Exit, Marker, Device, OutOfMemory, Alert };

    Kind kind = Kind::Marker;
    Nanoseconds time{}; ///< From the previous frame's time to this frame's.
    TaskId process;
    TaskId thread;
    std::string text;
    std::string device;                   ///< For a Device event, which says that it came, went or reported an error.
    std::optional<Checkpoint> checkpoint; ///< For a Marker that a probe made.

    bool isProcessExit() const { return kind == Kind::Exit && !thread; }
    bool operator==(const Event&) const = default;
};

/// One tick. Entities, series and statuses are listed when they first appear and again when they change, no later
/// than the first sample or event that refers to them. Times and spans are whole microseconds, and values whole
/// steps of their metric's resolution.
///
/// Code that must know every field, here and of an Event, takes them apart with a structured binding, and so stops
/// compiling when one is added. All other code copies a frame or uses the operations below.
struct Frame {
    Nanoseconds time{}; ///< Since Recording::start. Rises from frame to frame.
    std::vector<SourceStatus> sources;
    std::vector<DeviceInfo> devices;
    std::vector<ProcessInfo> processes;
    std::vector<ThreadInfo> threads;
    std::vector<SeriesInfo> series;
    std::vector<Sample> samples; ///< In order of series id, at most one for each.
    std::vector<Event> events;   ///< In order of time. After its Exit, a task has no samples in later frames.

    bool empty() const;
    /// Of sources, devices, processes, threads and series.
    std::size_t declarationCount() const;
    /// Changes are declarations and events: all that still matters where the samples are summarised or lost.
    std::size_t changeCount() const;
    /// Null if there is none.
    const Sample* sampleOf(SeriesId id) const;

    // Each is a frame of the same time with only that part.
    Frame declarations() const;
    Frame changes() const;

    /// Replaces the declarations with those of `other`.
    void setDeclarations(const Frame& other);
    /// Adds the changes of `later` after its own.
    void mergeChanges(const Frame& later);
    /// Moves every time that it holds. `directory` declares its series.
    void shift(Nanoseconds offset, const Directory& directory);

    bool operator==(const Frame&) const = default;
};

using FramePtr = std::shared_ptr<const Frame>;

} // namespace loadline

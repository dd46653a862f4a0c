#pragma once

#include "core/model/frame.h"
#include "core/model/process_list.h"
#include "core/platform/system/machine.h"
#include "core/sampling/settings.h"

#include <stop_token>

namespace loadline {

struct CollectorEntry;

/// Runs the collectors and makes frames of what they find. It never sleeps: SamplingLoop says when to tick.
/// Use it from one thread at a time. Destroying it does not wait for a source that hangs.
class Sampler {
public:
    Sampler(Machine machine, Settings settings);
    Sampler(Machine machine, Settings settings, std::vector<CollectorEntry> collectors);
    ~Sampler();

    /// Takes the baselines, and then starts the recording's clock. Waits for slow drivers up to `timeout`, or `stop`.
    void start(Nanoseconds timeout, const std::stop_token& stop = {});
    // These four are valid after start().
    const Recording& recording() const;
    std::vector<SourceStatus> sources() const;
    std::vector<DeviceInfo> devices() const; ///< By index.
    /// The entries of Settings::devices that match no device. None while a GPU driver is still starting.
    std::vector<std::string> unknownDevices() const;

    void apply(Settings settings);
    /// The next frame gets a marker or an alert, with the time of this call.
    void mark(std::string label, Event::Kind kind = Event::Kind::Marker);

    /// How long until the next point of the grid; zero or less if it is due.
    Nanoseconds untilNextTick() const;
    /// Called ahead of time, it gives an extra frame and leaves the grid as it is.
    FramePtr tick();
    /// True once every process of WatchList::processes has exited, if there are any.
    /// It goes by what the last tick saw, unless `lookAgain`.
    bool namedProcessesEnded(bool lookAgain = false) const;
    /// Since the recording started.
    Nanoseconds elapsed() const;

    /// The process list has a pace of its own, once a second whatever the interval. None while it is not wanted.
    std::optional<Nanoseconds> untilNextProcessList() const;
    ProcessListChanges processList();

private:
    class State;
    std::unique_ptr<State> state_;
};

} // namespace loadline

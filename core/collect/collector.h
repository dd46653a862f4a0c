#pragma once

#include "core/collect/batch.h"
#include "core/model/source_options.h"
#include "core/platform/system/machine.h"

#include <functional>

namespace loadline {

struct WatchedProcess {
    TaskId id;
    bool newborn = false; ///< It started since the previous tick, so all its counters began at 0 within this one.
    int threads = 0;
    bool mainThreadExited = false;
    bool ranExec = false; ///< Since the previous tick.
    TaskId root;          ///< The process whose `tree.` series it counts towards; none while children are left out.
    /// With `mainThreadExited`: the process is dying, or another thread is running exec.
    bool mainThreadKilled = false;
};

/// What the sampler wants this time.
struct Tick {
    /// True on the first call and after a suspend: forget earlier counters, and read them afresh. The statuses and
    /// devices of this batch count; its measurements are dropped.
    bool baseline = false;
    Nanoseconds interval{};
    bool gpuProcesses = true; ///< False with the `gpu-process` source off: make no per-process GPU query.
    std::vector<WatchedProcess> watched;
    std::vector<std::string> skippedDevices; ///< Ids of devices to describe but not to poll.
    SourceOptions options;
};

/// One source of measurements. It is called from one thread at a time, and reports every failure as a gap and a
/// status. Each batch holds its status, and a value or a gap for every series that is due.
class Collector {
public:
    virtual ~Collector() = default;

    virtual void collect(const Tick& tick, Batch& batch) = 0;
};

struct CollectorEntry {
    std::string_view source;
    /// Called again whenever the source is switched back on. It must not block; real work waits for collect().
    std::function<std::unique_ptr<Collector>(const Machine&)> make;
    bool canBlock = false;        ///< It then runs on a thread of its own.
    Nanoseconds shortestPeriod{}; ///< Reading more often would only repeat values or add cost.
};

/// Every collector of this platform, but for the process source, which decides what is watched and so runs first.
std::vector<CollectorEntry> allCollectors();

} // namespace loadline

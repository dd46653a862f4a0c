#pragma once

#include "core/collect/collector.h"
#include "core/collect/drm/sensor_list.h"
#include "core/collect/query_budget.h"

namespace loadline {

/// The newest reading of a device's clients.
struct ClientActivity {
    double load = 0; ///< In percent, by their own counters.
    bool usingRocm = false;
};

/// Reads one device's sensors, each at its pace.
class SensorReader {
public:
    SensorReader(const Machine& machine, const DrmDevice& device);

    bool has(MetricId metricId) const;
    void read(QueryPacer& pacer, ClientActivity clients, Batch& batch);
    /// Gives every series `gap`, without touching the device.
    void skip(const Gap& gap, Batch& batch);
    void forget();

    /// True if the sensors can tell that the GPU has done no work, and that its memory use has not changed, since
    /// markActivitySeen().
    bool quiet() const { return tellsActivity_ && !activity_; }
    void markActivitySeen() { activity_ = false; }

private:
    struct Count {
        std::uint64_t number;
        Nanoseconds time;
    };
    struct Channel {
        Sensor sensor;
        std::optional<Count> last; ///< For a counter.
        std::optional<Reading> newest;
    };

    Reading measure(Channel& channel) const;
    void update(Channel& channel);
    std::optional<double> newest(MetricId metricId) const;
    bool contradictsOthers(const Sensor& sensor, double value, ClientActivity clients) const;
    void add(const Sensor& sensor, Reading reading, Nanoseconds period, Batch& batch) const;

    Machine machine_;
    std::string device_;
    std::vector<Channel> channels_;
    bool loadCanStick_ = false;
    bool tellsActivity_ = false;
    bool activity_ = true;
};

} // namespace loadline

#pragma once

#include "core/collect/collector.h"

namespace loadline {

/// How often all is read that is not the CPU utilization of the whole machine.
inline constexpr std::chrono::seconds hostDetailPeriod{1};

/// CPU time of the machine as a whole and of each core. It reports the status of the `host` source.
std::unique_ptr<Collector> makeHostCollector(const Machine& machine);

/// Memory, swap and pressure stalls.
std::unique_ptr<Collector> makeMemoryCollector(const Machine& machine);

// These three ask drivers, which may have to ask firmware.
std::unique_ptr<Collector> makeFrequencyCollector(const Machine& machine);
std::unique_ptr<Collector> makeNetworkCollector(const Machine& machine);
std::unique_ptr<Collector> makeInfinibandCollector(const Machine& machine);

/// What a recording that starts now says about the machine.
Recording describeHost(const Machine& machine);

} // namespace loadline

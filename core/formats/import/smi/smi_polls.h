#pragma once

#include "core/formats/import/layout.h"

#include <set>

// What the logs of all GPU tools have in common: a clock, devices, and rows that come in polls.

namespace loadline::importing {

/// Puts the times of a log on a clock that never goes back.
class PollClock {
public:
    /// `cell` is the text of `stamp`. Throws BadRow.
    WallTime advance(const Stamp& stamp, std::string_view cell, Notes& notes);

    /// The first time.
    std::optional<WallTime> start() const { return start_; }
    /// From the time before the last to the last.
    Nanoseconds step() const { return step_; }

private:
    std::optional<WallTime> start_;
    WallTime previous_;
    Nanoseconds step_{};
    Nanoseconds clockChange_{};
};

/// Tells where one poll ends and the next begins: a poll lists each device, or each process of one, once.
class PollMembers {
public:
    /// True if the row begins a poll, as it does if it comes `late`.
    bool add(const DeviceInfo* device, Pid process, bool late);

private:
    std::set<std::pair<const DeviceInfo*, Pid>> members_;
};

/// The GPUs of a log.
class DeviceList {
public:
    /// The device as it first appeared. Throws BadRow past a limit, or with `advice` if it has another name now.
    const DeviceInfo& add(const DeviceInfo& device, std::string_view advice);
    std::size_t size() const { return devices_.size(); }

private:
    std::map<std::string, DeviceInfo> devices_;
};

/// nvidia-smi writes the domain with eight digits, and sysfs with four.
std::string smiPciAddress(std::string_view cell);
/// The id of a GPU of which only the index is known.
std::string idOfGpuIndex(int index);
/// Says that polls without times are laid out at `period`, and how to log them.
void noteAssumedPeriod(Nanoseconds period, bool dated, std::string_view advice, Notes& notes);

} // namespace loadline::importing

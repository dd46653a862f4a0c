#include "core/formats/import/smi/smi_polls.h"

#include "core/formats/import/text/numbers.h"

#include <fmt/format.h>

#include <utility>

namespace loadline::importing {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t maxGpus = 1024;

/// Tables cut long names, and drivers since 465 put "NVIDIA" in front of them.
bool areDifferentModels(std::string_view one, std::string_view other)
{
    const auto model = [](std::string_view name) { return folded(name.substr(name.starts_with("NVIDIA ") ? 7 : 0)); };
    const auto isWhole = [](std::string_view name) { return !name.empty() && !name.ends_with("..."); };
    return one != other && isWhole(one) && isWhole(other) && model(one) != model(other);
}

} // namespace

WallTime PollClock::advance(const Stamp& stamp, std::string_view cell, Notes& notes)
{
    WallTime time = std::chrono::round<std::chrono::milliseconds>(stamp.time) + clockChange_;
    if (!start_) {
        start_ = previous_ = time;
    }
    // In a slow log, part of the hour has passed again by the next poll.
    const Nanoseconds back = previous_ - time;
    if (!stamp.zoned && back > 0s && back <= 1h && (back > 55min || std::chrono::abs(1h - back - step_) < 1min)) {
        notes.add("clock", "the clock goes back an hour, as when summer time ends; the times go on without it");
        clockChange_ += 1h;
        time += 1h;
    }
    if (time < previous_) {
        throw BadRow(shown(bare(cell)) + " is earlier than the row before. Sort the rows by time");
    }
    step_ = time - std::exchange(previous_, time);
    return time;
}

bool PollMembers::add(const DeviceInfo* device, Pid process, bool late)
{
    const bool begins = late || members_.empty() || members_.contains({device, process});
    if (begins) {
        members_.clear();
    }
    members_.emplace(device, process);
    return begins;
}

const DeviceInfo& DeviceList::add(const DeviceInfo& device, std::string_view advice)
{
    if (devices_.size() > maxGpus || device.id.size() + device.name.size() + device.driver.size() > 4096) {
        throw BadRow("the log is past the limit of 1,024 GPUs, or of 4 KiB for the names of one");
    }
    const DeviceInfo& first = devices_.try_emplace(device.id, device).first->second;
    if (areDifferentModels(device.name, first.name)) {
        throw BadRow(fmt::format("{} cannot be told from {}. {}", shown(device.name), shown(first.name), advice));
    }
    return first;
}

std::string smiPciAddress(std::string_view cell)
{
    return folded(cell.substr(cell.find(':') == 8 && cell.starts_with("0000") ? 4 : 0));
}

std::string idOfGpuIndex(int index)
{
    return "gpu" + std::to_string(index);
}

void noteAssumedPeriod(Nanoseconds period, bool dated, std::string_view advice, Notes& notes)
{
    if (!notes.all().contains("period")) {
        notes.add(
            "period",
            fmt::format("the readings have no times that Loadline can read, so they are taken to be {} s apart{}. {}",
                        period / 1s, dated ? "" : ", from the start of 1970", advice));
    }
}

} // namespace loadline::importing

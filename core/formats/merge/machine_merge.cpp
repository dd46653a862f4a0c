#include "core/formats/merge/machine_merge.h"

#include <algorithm>
#include <set>

namespace loadline::merging {

void MachineMerge::declare(InputId input, const Frame& frame, Frame& merged)
{
    for (const SourceStatus& status : frame.sources) {
        Source& source = sources_[status.id];
        source.byInput.insert_or_assign(input, status);
        tellBest(source, merged);
    }
    for (const DeviceInfo& device : frame.devices) {
        declare(device, merged);
    }
}

void MachineMerge::end(InputId input, Frame& merged)
{
    for (auto& [id, source] : sources_) {
        source.byInput.erase(input);
        tellBest(source, merged);
    }
}

/// A source works if it does for any recorder, since that one's values are taken.
void MachineMerge::tellBest(Source& source, Frame& merged)
{
    const auto best = std::ranges::min_element(source.byInput, {}, [](const auto& entry) {
        return std::pair(!entry.second.enabled, entry.second.problem.has_value());
    });
    if (best != source.byInput.end() && source.told != best->second) {
        source.told = best->second;
        redeclare(merged.sources, best->second);
    }
}

void MachineMerge::declare(DeviceInfo device, Frame& merged)
{
    const auto known = devices_.find(device.id);
    if (known == devices_.end()) {
        device.index = freeIndex(device);
    } else {
        const bool chosen = device.chosen || known->second.chosen;
        if (device.name == device.id) { // All that a CSV knows of it.
            device = known->second;
        }
        device.index = known->second.index;
        device.chosen = chosen;
        if (device == known->second) {
            return;
        }
    }
    devices_.insert_or_assign(device.id, device);
    redeclare(merged.devices, device);
}

/// Where a batch system shows each rank only its own GPU, they all call theirs 0.
int MachineMerge::freeIndex(const DeviceInfo& device) const
{
    std::set<int> taken;
    for (const auto& [id, other] : devices_) {
        taken.insert(other.index);
    }
    int index = taken.contains(device.index) ? 0 : device.index;
    while (taken.contains(index)) {
        ++index;
    }
    return index;
}

} // namespace loadline::merging

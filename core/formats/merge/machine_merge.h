#pragma once

#include "core/model/frame.h"

#include <map>

namespace loadline::merging {

/// The place of a recording among those of one host that are being merged.
using InputId = std::size_t;

/// One list of a host's devices and source statuses, from those of several inputs.
class MachineMerge {
public:
    /// Adds to `merged` what `frame` changes.
    void declare(InputId input, const Frame& frame, Frame& merged);
    /// From now on, the statuses of the other inputs count.
    void end(InputId input, Frame& merged);

private:
    struct Source {
        std::map<InputId, SourceStatus> byInput;
        std::optional<SourceStatus> told;
    };

    static void tellBest(Source& source, Frame& merged);
    void declare(DeviceInfo device, Frame& merged);
    int freeIndex(const DeviceInfo& device) const;

    std::map<std::string, Source> sources_;
    std::map<std::string, DeviceInfo> devices_;
};

/// Adds a declaration to a frame's, in place of an earlier one of the same thing.
template <typename Info>
void redeclare(std::vector<Info>& declarations, const Info& info)
{
    std::erase_if(declarations, [&info](const Info& other) { return other.id == info.id; });
    declarations.push_back(info);
}

} // namespace loadline::merging

#pragma once

#include "core/collect/collector.h"

namespace loadline {

/// Looks for probes among one process's descriptors, at a cost that idle processes and old descriptors barely add to.
/// On Windows, it tries the names that the process's probes would have.
class DescriptorSearch {
public:
    /// The paths of descriptors that are named like a probe; none while no look is due. Descriptors that are new since
    /// the last look are all examined, and `maxOld` of the others in turn, since numbers are reused.
    Result<std::vector<std::string>> look(const Machine& machine, const WatchedProcess& process, Nanoseconds interval,
                                          std::size_t maxOld);
    /// Has the next look examine this descriptor again, even if the process has not run.
    void retry(std::string_view path);
    /// The id that the process knows itself by.
    static std::uint64_t innermostPid(const FileRoot& root, Pid pid);

private:
    bool isDue(const Machine& machine, const WatchedProcess& process, Nanoseconds interval);

    std::optional<Nanoseconds> lookedAt_;
    std::optional<Nanoseconds> cpuTime_;
    std::vector<int> known_;    ///< In rising order.
    std::size_t turn_ = 0;      ///< A place in known_.
    std::size_t unchecked_ = 0; ///< How many are still to be examined since the process last ran.
};

} // namespace loadline

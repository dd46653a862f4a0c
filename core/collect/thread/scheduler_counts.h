#pragma once

#include "core/model/reading.h"
#include "core/platform/files/files.h"

namespace loadline {

/// Totals since a thread started.
struct SchedulerCounts {
    Reading voluntary;
    Reading involuntary;
    Reading migrations;
    std::string_view file; ///< Where the switches are from.
};

/// From the thread's `sched`, which has all three, or else from its `status`. None if the thread has gone.
std::optional<SchedulerCounts> readSchedulerCounts(const FileRoot& root, Pid process, Pid thread);

} // namespace loadline

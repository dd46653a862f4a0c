#pragma once

#include "core/model/entities.h"

#include <vector>

// On Linux, a descendant of a launched command becomes Loadline's child when its parent exits, and Loadline reaps it.
// Windows does not reparent, so there these find nothing. Both are safe from any thread.
namespace loadline {

/// What an orphan used in its whole life, with the children that it waited for.
struct ReapedOrphan {
    Pid pid = 0;
    Pid command = 0; ///< The launched command that it descends from.
    Nanoseconds cpu{};
    std::int64_t bytesRead = 0; ///< From storage.
    std::int64_t bytesWritten = 0;
};

/// The launched command that a child of Loadline's descends from. 0 for the commands themselves and for helpers.
Pid commandOfOrphan(Pid child);

/// Those reaped since the last call. An orphan is here by the time that it has left /proc.
std::vector<ReapedOrphan> takeReapedOrphans();

} // namespace loadline

#pragma once

#include "core/model/reading.h"
#include "core/platform/system/result.h"

namespace loadline {

/// The gap for a kernel file that could not be read. `what` names it without any id, as in "/proc/PID/status".
inline Gap gapForRead(std::string_view what, std::error_code error)
{
    if (isDenial(error)) {
        return {GapReason::Denied, std::string(what) + " may not be read",
                "Run Loadline as the user who owns the job."};
    }
    if (error == std::errc::bad_message) {
        return {GapReason::Failed, std::string(what) + " is not in the expected form", {}};
    }
    return {GapReason::Failed, std::string(what) + " could not be read: " + error.message(), {}};
}

} // namespace loadline

#pragma once

#include "core/model/reading.h"
#include "core/model/source_options.h"
#include "core/platform/process/helper_process.h"

namespace loadline {

/// What one attempt at authorisation came to.
struct HelperGrant {
    std::vector<PassedCounter> counters;
    std::optional<Gap> refusal; ///< Why not one of them is open.
};

/// Starts `loadline-perf-helper` with privilege, and waits for as long as the user takes over the password.
HelperGrant askPerfHelper(DramAuthorisation::Through through, const std::stop_token& stop);

/// Puts a run of the helper into words.
HelperGrant grantFrom(DramAuthorisation::Through through, HelperRun run);

} // namespace loadline

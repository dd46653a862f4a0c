#pragma once

#include "app/cli/record_options.h"
#include "app/common/options.h"
#include "core/platform/process/launch.h"

namespace loadline {

/// `loadline-cli record`. Returns the exit status, and throws only while no command has been launched.
int record(const Options& options, const RecordOptions& recordOptions, const Launcher& launcher);

} // namespace loadline

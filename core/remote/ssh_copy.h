#pragma once

#include "core/platform/ipc/piped_process.h"

#include <functional>
#include <stop_token>

namespace loadline {

/// The path here of a recorder for hosts of this kind, which is what `uname -sm` prints there: the portable
/// `loadline-cli-linux-ARCH` or, failing that and for this machine's own kind, `loadline-cli`. Throws Failure if there
/// is none.
std::string recorderFor(std::string_view kind);

/// Leads to the receiving end of copyRecorder(), on a host that has been checked.
Command sshCopyCommand(const std::string& host);

/// Puts a recorder where sshAgentCommand() looks first, with one login. It appears there only once it has been seen
/// to run. Reports its progress from 0 to 1, and returns false if it was stopped. Throws Failure.
bool copyRecorder(const Command& command, const std::stop_token& stop, const std::function<void(double)>& progress,
                  const std::function<std::string(std::string_view kind)>& choose = recorderFor);

} // namespace loadline

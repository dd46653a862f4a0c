#pragma once

#include "core/remote/link_state.h"

namespace loadline::remote {

LinkState linkDown(LinkState::Cause cause, std::string_view reason);

/// Whether ssh ended because a server closed the connection before its banner, as a busy sshd does.
bool droppedBeforeBanner(std::optional<int> status, std::string_view errors);

/// The libraries and symbol versions that a program's standard error names as missing, as a printable list.
std::string missingLibraries(std::string_view errors);

/// Why a command that was to run the agent has ended. `status` is none if it only closed its output.
LinkState explainEnd(std::optional<int> status, const std::string& errors, bool greeted);

} // namespace loadline::remote

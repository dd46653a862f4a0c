#pragma once

#include "core/remote/ssh_command.h"

namespace loadline::ui {

/// The hosts last reached, the newest first, each with the path that was set for its recorder. All have been checked.
std::vector<SshTarget> recentHosts();
void addRecentHost(const SshTarget& target);
void clearRecentHosts();

/// Empty if none was set.
std::string recorderLastUsedOn(const std::string& host);

} // namespace loadline::ui

#pragma once

#include "core/platform/ipc/piped_process.h"

#include <QString>

// The ssh that leads through a jump host gets none of the options of the ssh that starts it. With "ControlMaster auto",
// it would become the master of the user's later sessions, and it exits when its one forwarding closes (ssh.c,
// client_cleanup_stdio_fwd). ssh starts it with `$SHELL -c "exec …"`, for ProxyJump and ProxyCommand alike and at every
// hop. So SHELL leads to `loadline`, which adds the options and then runs the user's shell. For a ProxyCommand that is
// a script, so does `ssh` in PATH.
namespace loadline::ui {

/// Makes the links to `program`, which calls execForJump(), in a folder that only the user can write to.
void createJumpLinks(const QString& folder, const QString& program);

/// Has the ssh in `command` use those links.
Command withJumpOptions(Command command, const QString& folder);

/// If this program was started through one of those links, replaces it with what was meant. Otherwise does nothing.
void execForJump(int argc, char** argv);

} // namespace loadline::ui

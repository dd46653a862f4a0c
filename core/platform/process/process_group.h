#pragma once

#include "core/model/entities.h"

// The process group of a child that leads one. Its id cannot pass to another group until that child has been reaped, so
// use these only before that.
namespace loadline {

/// True if any process of the group has yet to exit.
bool groupRuns(Pid leader);
/// SIGTERM, and SIGCONT so that a stopped process can act on it.
void terminateGroup(Pid leader);
void killGroup(Pid leader);

} // namespace loadline

#pragma once

#include "core/platform/process/orphans.h"

#include <sys/resource.h>

namespace loadline {

/// Tells whose descendant an orphan is, which the kernel forgets. It is the soft RLIMIT_LOCKS: no kernel since 2.4.25
/// enforces that limit (getrlimit(2)), it survives setsid, exec and an emptied environment, and even a zombie's can be
/// read without blocking.
using FamilyMark = rlim_t;

/// Marks Loadline, and so its helpers, as no part of any job. As PID 1, also starts to reap.
void prepareForOrphans();

/// The mark that Loadline was given, so that a command which has it sees no change.
FamilyMark inheritedMark();
FamilyMark newMark();
/// Safe between fork and exec.
void setOwnMark(FamilyMark mark);

/// forkWithSignalsBlocked() for a command that is going to set `mark`. From then on Loadline is a subreaper.
Pid forkCommand(FamilyMark mark);
/// The caller reaps this child itself, however late.
void reserveChild(Pid child);

} // namespace loadline

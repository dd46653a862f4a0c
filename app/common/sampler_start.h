#pragma once

#include "core/sampling/sampler.h"

namespace loadline {

/// Takes the baselines. Throws Failure if --device named a GPU that is not there, unless a driver that
/// may have it is still starting.
void startSampler(Sampler& sampler, Nanoseconds timeout, const std::stop_token& stop = {});

/// The identity of a command that has been launched and not yet reaped. Throws Failure.
TaskId identifyCommand(const FileRoot& root, Pid pid);

} // namespace loadline

#pragma once

#include "core/model/frame.h"
#include "core/platform/files/files.h"

namespace loadline {

/// Of the CPUs that are online. What sysfs does not tell is 0.
Topology readTopology(const FileRoot& root);

/// The part "cpu3".
Subject coreSubject(int number);
Gap offlineCore();

} // namespace loadline

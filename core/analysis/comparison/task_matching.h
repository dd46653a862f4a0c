#pragma once

#include "core/model/directory.h"

namespace loadline {

/// For each task of one run that has a counterpart in the other, that counterpart.
using TaskMap = std::map<TaskId, TaskId>;

/// From `b` to `a`, by name, place in the tree, command line and order of starting.
TaskMap matchProcesses(const Directory& a, const Directory& b);
/// From `b` to `a`, within the processes that match: the main threads, and the rest by name and order of starting.
TaskMap matchThreads(const Directory& a, const Directory& b, const TaskMap& processes);

} // namespace loadline

#pragma once

#include "core/sampling/settings.h"
#include "ui/models/processes/process_node.h"

namespace loadline::ui {

/// Changes `watch` as ticking or unticking `process` should, and sets ProcessNode::requested on the rows concerned.
void setWatched(TaskId process, bool watched, ProcessNodes& nodes, WatchList& watch);

} // namespace loadline::ui

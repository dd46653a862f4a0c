#pragma once

#include "core/history/pyramid.h"
#include "core/history/roster.h"

namespace loadline {

/// The exited tasks to forget so that `count` remain. Those remain that would be widest on a chart from their start to
/// the end of `extent`, and those with the highest peaks of each charted metric, in all of `extent` and in each part.
std::vector<Roster::Task> leastNotableTasks(const Roster& roster, const Pyramid& pyramid, TimeRange extent,
                                            std::size_t count);

} // namespace loadline

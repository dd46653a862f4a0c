#pragma once

#include "ui/models/threads/thread_rows.h"

namespace loadline::ui {

/// "loader-3", "loader-* ×8", "12 short-lived processes"
QString threadRowName(const ThreadMapRow& row);
QString threadCellText(const std::optional<Reading>& reading, IndexedTask::Series which);
/// Who it is, and all that was recorded of it at `time`, as lines of plain text.
QString threadRowDetails(const ThreadMapRow& row, const Snapshot& snapshot, Nanoseconds time);

} // namespace loadline::ui

#pragma once

#include "core/model/process_list.h"

#include <QString>

#include <unordered_map>

namespace loadline::ui {

enum class ProcessColumn { Name, Pid, Rank, Cpu, Memory, Gpu, GpuMemory, Container, User, CommandLine };
inline constexpr int processColumnCount = 10;

/// Whether the column holds a measurement, which depends on the time.
constexpr bool isMeasured(ProcessColumn column)
{
    return column >= ProcessColumn::Cpu && column <= ProcessColumn::GpuMemory;
}

constexpr bool isText(ProcessColumn column)
{
    return column == ProcessColumn::Name || column >= ProcessColumn::Container;
}

/// A process of the picker, and where it stands in the list.
struct ProcessNode {
    ProcessRow row;
    QString name;       ///< Printable.
    QString sortName;   ///< Case-folded, since folding in each comparison takes most of a sort's time.
    QString searchText; ///< All that the filter looks at, case-folded.
    bool exited = false;
    bool everChosen = false;
    bool kept = false;     ///< It stays listed after its exit, with its peaks.
    bool recalled = false; ///< It has exited, but ran at the past instant by which the rows are ranked.
    /// What a click has just asked for. It stands in for the row's state until the feed has had time to answer.
    std::optional<ProcessRow::Watch> requested;

    ProcessNode* parent = nullptr;
    int position = -1;   ///< Among its siblings; -1 while it is not shown.
    bool listed = false; ///< It is in the newest arrangement.
    bool matches = true; ///< False for an ancestor that is shown only to place a match.

    void update(const ProcessRow& newRow);
    ProcessRow::Watch watch() const { return requested.value_or(row.watch); }
    bool watched() const { return !exited && watch() != ProcessRow::Watch::No; }
    bool gone() const { return exited && !kept && !recalled; }
    /// What the last list had in a column of numbers.
    std::optional<Reading> figure(ProcessColumn column) const;
    /// The raw bytes in a column of text.
    const std::string& text(ProcessColumn column) const;
};

using ProcessNodes = std::unordered_map<TaskId, ProcessNode>;

} // namespace loadline::ui

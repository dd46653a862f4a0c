#pragma once

#include "ui/models/processes/process_node.h"

#include <QStringList>

#include <functional>

namespace loadline::ui {

/// Which processes the picker lists, and in what order.
struct ProcessListing {
    bool tree = true;
    bool kernelThreads = false; ///< A watched one is always listed.
    QString filter;             ///< Each word must occur in the name, PID, user, command line, container or rank.
    ProcessColumn sortColumn = ProcessColumn::Cpu;
    Qt::SortOrder sortOrder = Qt::DescendingOrder;

    /// Whether the process would be listed with no filter.
    bool admits(const ProcessNode& node) const
    {
        return !node.gone() && (!node.row.kernelThread || kernelThreads || node.watched());
    }
    bool operator==(const ProcessListing&) const = default;
};

/// The rows below each parent, in order. The top rows are those of the null parent.
using Arrangement = std::unordered_map<ProcessNode*, std::vector<ProcessNode*>>;

/// The number that a process is sorted by.
using SortFigure = std::function<std::optional<double>(const ProcessNode&)>;

/// Filters and sorts the processes that are not gone, and sets their `matches` and `listed`. A branch of the tree is
/// ranked by the largest figure in it, so that a busy job rises although the shell that started it is idle.
Arrangement arrange(ProcessNodes& nodes, const ProcessListing& listing, const SortFigure& figureOf);

} // namespace loadline::ui

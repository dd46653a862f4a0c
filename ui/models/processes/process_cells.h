#pragma once

#include "ui/models/processes/process_node.h"

#include <QCoreApplication>

namespace loadline::ui {

/// The words and figures of the picker.
class ProcessCells {
    Q_DECLARE_TR_FUNCTIONS(ProcessCells)

public:
    static QString heading(ProcessColumn column);
    static QString meaning(ProcessColumn column);
    /// `figure`, here and below, is what the column has for the time that is shown.
    static QString text(const ProcessNode& node, ProcessColumn column, const std::optional<Reading>& figure);
    /// Plain text: why the cell has no value if there is a reason, else all about the process.
    static QString explanation(const ProcessNode& node, const std::optional<Reading>& figure);
    /// True for a cell that should not draw the eye.
    static bool isFaint(const ProcessNode& node, ProcessColumn column, const std::optional<Reading>& figure);
};

} // namespace loadline::ui

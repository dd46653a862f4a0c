#pragma once

#include <QCoreApplication>
#include <QMenu>

namespace loadline::ui {

class ProcessRules;
class ProcessView;
struct ProcessNode;

/// The context menu of a row of the picker. It deletes itself when it closes, and outlasts the row if need be.
class ProcessMenu final : public QMenu {
    Q_DECLARE_TR_FUNCTIONS(ProcessMenu)

public:
    /// With an invalid `row` it starts empty.
    ProcessMenu(const QModelIndex& row, ProcessView& view, ProcessRules& rules);

private:
    void addRules(const ProcessNode& node, ProcessRules& rules);
    void addCopy(const char* name, const QString& text, const std::string& bytes);
};

} // namespace loadline::ui

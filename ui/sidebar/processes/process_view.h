#pragma once

#include "ui/models/processes/process_node.h"

#include <QTimer>
#include <QTreeView>

#include <unordered_set>

namespace loadline::ui {

class ProcessColors;
class ProcessColumns;
class ProcessModel;

/// The picker's table. Branches are open unless the user has closed them, and rows keep still under the pointer.
class ProcessView final : public QTreeView {
    Q_OBJECT

public:
    /// `processes` and `colors` must outlive the view, or the next setProcesses().
    ProcessView(ProcessModel& processes, ProcessColors& colors, QWidget* parent = nullptr);

    ProcessModel& processes() const { return *processes_; }
    void setProcesses(ProcessModel& processes, ProcessColors& colors);
    /// Plain text to show while there are no rows.
    void setPlaceholder(const QString& text);
    /// Takes the focus, on the first row that the filter matches.
    void enterAtFirstMatch();
    /// Ticks or unticks the row.
    void toggle(const QModelIndex& index);
    ProcessColumns& columns() const { return *columns_; }
    QSize sizeHint() const override;

signals:
    /// These pass on the signals of processes().
    void updated();
    void instantChanged();
    /// `row` is invalid away from the rows.
    void menuRequested(const QModelIndex& row, const QPoint& globalPosition);

protected:
    void changeEvent(QEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;
    void dataChanged(const QModelIndex& first, const QModelIndex& last, const QList<int>& roles) override;
    void updateGeometries() override;
    bool viewportEvent(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void rowsAboutToBeRemoved(const QModelIndex& parent, int first, int last) override;

private:
    void applyTheme();
    void fitIndentation();
    void openBranches();
    void rememberBranch(const QModelIndex& index);
    std::unordered_set<TaskId>& closedBranches();

    ProcessModel* processes_;
    ProcessColumns* columns_ = nullptr;
    QTimer pointerRest_;
    QString placeholder_;
    QString filter_;
    std::unordered_set<TaskId> closedWhileFiltering_; ///< Each filter starts with all open, to hide no match.
    int levels_ = 1; ///< The most seen under this filter, so that short-lived processes do not make the tree sway.
    int rowsToPaint_ = 0;
    bool openingBranches_ = false;
};

} // namespace loadline::ui

#pragma once

#include "core/history/snapshot.h"

#include <QWidget>

class QAction;
class QLabel;
class QLineEdit;
class QToolButton;

namespace loadline::ui {

class ProcessColors;
class ProcessCursor;
class ProcessModel;
class ProcessRules;
class ProcessView;
class TimeAxis;

/// The left pane: a filter, the table of all processes, the watch rules, and a line that says what is watched.
class ProcessPicker final : public QWidget {
    Q_OBJECT

public:
    /// `processes` and `colors` must outlive the picker, or the next setProcesses().
    ProcessPicker(ProcessModel& processes, ProcessColors& colors, QWidget* parent = nullptr);

    /// Another host's. Each keeps its own filter.
    void setProcesses(ProcessModel& processes, ProcessColors& colors);
    /// The switches for how processes are listed, for a menu.
    QList<QAction*> listingActions() const;
    /// Opens the editor of watch rules.
    QAction* ruleAction() const;
    /// Gives a tool button a drop-down menu of the kinds of rule.
    void offerRulesFrom(QWidget* button) const;
    /// The figures are then those of the axis's instant. `axis` must outlive the picker.
    void follow(const TimeAxis& axis);
    void present(const SnapshotPtr& newest);
    QSize sizeHint() const override;
    void focusFilter();
    void setGpuColumnsVisible(bool visible);

signals:
    /// The user has asked for something that needs the picker to be seen.
    void wanted();

protected:
    void changeEvent(QEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void layOut();
    void restoreListing();
    void storeListing() const;
    void applyListing();
    void describeList();
    void describeInstant();

    QLineEdit* filter_;
    ProcessView* view_;
    ProcessRules* rules_;
    ProcessCursor* cursor_ = nullptr;
    QLabel* footer_;
    QToolButton* clearButton_;
    QAction* tree_;
    QAction* kernelThreads_;
    QAction* clearExited_;
    QString summary_;
    bool nothingWatched_ = true;
};

} // namespace loadline::ui

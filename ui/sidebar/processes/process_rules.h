#pragma once

#include "ui/models/processes/watch_rule.h"

#include <QWidget>

class QAction;
class QMenu;
class QStandardItemModel;
class QTreeView;

namespace loadline::ui {

class ProcessView;
class ProcessRuleEditor;

/// The watch rules below the picker's table: how many processes each matches, and the means to add and remove them.
class ProcessRules final : public QWidget {
    Q_OBJECT

public:
    /// They are those of the processes in `view`, which must outlive it.
    explicit ProcessRules(const ProcessView& view, QWidget* parent = nullptr);

    /// Opens the editor, on a rule for the filter's text if there is any.
    QAction* addRuleAction() const { return addRule_; }
    /// An entry for each kind of rule, and one to remove each rule.
    QMenu* menu() const { return menu_; }
    bool canAdd(const WatchRule& rule) const;
    void add(const WatchRule& rule);
    /// Drops the rule that is being typed, if any.
    void closeEditor();

signals:
    /// The editor is about to open.
    void editing();
    void edited();

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    void layOut();
    void fillMenu();
    void edit(const WatchRule& draft);
    void remove(const WatchRule& rule);
    void removeRow(int row);
    void present();

    const ProcessView& view_;
    QAction* addRule_;
    QMenu* menu_;
    QStandardItemModel* rows_;
    QTreeView* list_;
    ProcessRuleEditor* editor_;
    std::vector<WatchRule> rules_;
};

} // namespace loadline::ui

#pragma once

#include "ui/models/processes/process_node.h"

#include <QObject>

#include <array>

class QAction;
class QMenu;
class QTreeView;

namespace loadline::ui {

/// Which of the picker's columns are shown, and how wide. The user's choices are kept. A column with no choice is shown
/// while it is offered and there is room.
class ProcessColumns final : public QObject {
    Q_OBJECT

public:
    explicit ProcessColumns(QTreeView& view);

    /// For the settings file.
    static QString nameOf(ProcessColumn column);
    static std::optional<ProcessColumn> named(const QString& name);

    /// The column chooser.
    QMenu* menu() const { return menu_; }
    void offer(ProcessColumn column, bool offered);
    int wantedWidth() const;
    /// Shares out the view's width.
    void fit();

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    struct Column {
        bool offered = false;
        std::optional<bool> chosen;
        std::optional<int> width; ///< As dragged. The name's column takes at least this much.
        QAction* action = nullptr;

        bool wanted() const { return chosen.value_or(offered); }
    };

    void buildMenu();
    void restore();
    void store() const;
    void refit();
    int widthOf(int section) const;

    QTreeView& view_;
    QMenu* menu_;
    std::array<Column, processColumnCount> columns_;
    bool fitting_ = false;
    bool dragging_ = false;
};

} // namespace loadline::ui

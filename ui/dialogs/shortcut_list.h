#pragma once

#include <QDialog>

class QMainWindow;
class QTreeWidget;

namespace loadline::ui {

/// Lists the keys of a window, read from its actions and labels as they are now. It does not block the window.
class ShortcutList final : public QDialog {
    Q_OBJECT

public:
    explicit ShortcutList(QMainWindow& window);

private:
    struct Row {
        QString purpose;
        QList<QKeySequence> keys;
    };

    static QList<Row> timelineRows();
    static QList<Row> trackRows();
    static QList<Row> threadRows();
    void addActionsOf(const QMainWindow& window);
    void addGroup(const QString& title, const QList<Row>& rows);
    void filter(const QString& text);

    QTreeWidget* list_;
};

} // namespace loadline::ui

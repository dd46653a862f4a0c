#pragma once

#include <QObject>
#include <QPointer>

class QAction;
class QMainWindow;
class QMenu;

namespace loadline::ui {

/// What any desktop program's menus have: appearance, full screen, moving between panes and the list of shortcuts.
class DesktopActions final : public QObject {
    Q_OBJECT

public:
    /// `window` owns it.
    DesktopActions(QMainWindow& window, QMenu& view, QMenu& help);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void showShortcuts();

    QMainWindow& window_;
    QAction* fullScreen_;
    QPointer<QWidget> shortcuts_;
};

} // namespace loadline::ui

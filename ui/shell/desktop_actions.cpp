#include "ui/shell/desktop_actions.h"

#include "ui/dialogs/shortcut_list.h"
#include "ui/shell/pane_focus.h"
#include "ui/theme/appearance.h"

#include <QEvent>
#include <QMainWindow>
#include <QMenu>

namespace loadline::ui {

DesktopActions::DesktopActions(QMainWindow& window, QMenu& view, QMenu& help)
    : QObject(&window), window_(window), fullScreen_(new QAction(tr("Full Screen"), this))
{
    auto* panes = new PaneFocus(window);
    view.addSeparator();
    view.addAction(tr("Ne&xt Pane"), QKeySequence(tr("F6")), panes, [panes] { panes->move(1); })
        ->setObjectName("nextPane");
    view.addAction(tr("Previous Pane"), QKeySequence(tr("Shift+F6")), panes, [panes] { panes->move(-1); })
        ->setObjectName("previousPane");
    view.addSeparator();
    view.addMenu(tr("App&earance"))->addActions(Appearance::instance().choices());

    fullScreen_->setObjectName("fullScreen");
    fullScreen_->setShortcut(tr("F11"));
    fullScreen_->setCheckable(true);
    view.addAction(fullScreen_);
    connect(fullScreen_, &QAction::triggered, this,
            [this](bool on) { window_.setWindowState(window_.windowState().setFlag(Qt::WindowFullScreen, on)); });
    window.installEventFilter(this);

    help.addAction(tr("&Keyboard Shortcuts"), QKeySequence(tr("F1")), this, &DesktopActions::showShortcuts)
        ->setObjectName("shortcuts");
}

void DesktopActions::showShortcuts()
{
    if (shortcuts_ == nullptr || !shortcuts_->isVisible()) {
        shortcuts_ = new ShortcutList(window_);
        shortcuts_->setAttribute(Qt::WA_DeleteOnClose);
        shortcuts_->show();
    }
    shortcuts_->raise();
    shortcuts_->activateWindow();
}

bool DesktopActions::eventFilter(QObject* /*watched*/, QEvent* event)
{
    if (event->type() == QEvent::WindowStateChange) { // The window manager has keys of its own for it.
        fullScreen_->setChecked(window_.isFullScreen());
    }
    return false;
}

} // namespace loadline::ui

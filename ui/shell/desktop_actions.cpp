#include "ui/shell/desktop_actions.h"

#include "core/model/version.h"
#include "core/platform/files/user_folders.h"
#include "ui/dialogs/shortcut_list.h"
#include "ui/session/actions.h"
#include "ui/shell/pane_focus.h"
#include "ui/theme/appearance.h"
#include "ui/theme/text.h"

#include <QEvent>
#include <QMainWindow>
#include <QMenu>
#include <QMessageBox>

namespace loadline::ui {
namespace {

/// Opens the About box, and returns at once.
void showAbout(QWidget* parent)
{
    QStringList paragraphs{
        DesktopActions::tr("A job's GPU, DRAM bandwidth and every one of its threads, on one live timeline."),
        DesktopActions::tr("Free software under the GNU General Public License, version 3 or later, with no warranty. "
                           "It uses Qt %1 and QCustomPlot.")
            .arg(qVersion()),
    };
    if (const std::string folder = stateFolder(); !folder.empty()) {
        paragraphs << DesktopActions::tr("The log is in %1").arg(displayText(folder));
    }
    QString text = QStringLiteral("<h3>Loadline %1</h3>").arg(displayText(version()));
    for (const QString& paragraph : paragraphs) {
        text += QStringLiteral("<p>%1</p>").arg(paragraph.toHtmlEscaped());
    }
    auto* box =
        new QMessageBox(QMessageBox::NoIcon, DesktopActions::tr("About Loadline"), text, QMessageBox::Close, parent);
    box->setAttribute(Qt::WA_DeleteOnClose);
    box->setModal(false);
    box->show();
}

} // namespace

DesktopActions::DesktopActions(QMainWindow& window, QMenu& view, QMenu& help)
    : QObject(&window), window_(window), fullScreen_(makeAction(*this, "fullScreen", tr("Full Screen"), tr("F11")))
{
    auto* panes = new PaneFocus(window);
    view.addSeparator();
    view.addAction(tr("Ne&xt Pane"), QKeySequence(tr("F6")), panes, [panes] { panes->move(1); })
        ->setObjectName("nextPane");
    view.addAction(tr("Previous Pane"), QKeySequence(tr("Shift+F6")), panes, [panes] { panes->move(-1); })
        ->setObjectName("previousPane");
    view.addSeparator();
    view.addMenu(tr("App&earance"))->addActions(Appearance::instance().choices());

    fullScreen_->setCheckable(true);
    view.addAction(fullScreen_);
    connect(fullScreen_, &QAction::triggered, this,
            [this](bool on) { window_.setWindowState(window_.windowState().setFlag(Qt::WindowFullScreen, on)); });
    window.installEventFilter(this);

    help.addAction(tr("&Keyboard Shortcuts"), QKeySequence(tr("F1")), this, &DesktopActions::showShortcuts)
        ->setObjectName("shortcuts");
    help.addAction(tr("&About Loadline"), this, [this] { showAbout(&window_); });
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

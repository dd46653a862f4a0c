#include "ui/shell/main_window.h"

#include "ui/dialogs/about.h"
#include "ui/dialogs/alerts/alert_control.h"
#include "ui/dialogs/alerts/marker_field.h"
#include "ui/dialogs/export/save_control.h"
#include "ui/dialogs/file_actions.h"
#include "ui/dialogs/launch/closing_guard.h"
#include "ui/dialogs/launch/launch_control.h"
#include "ui/pages/compare/compare_page.h"
#include "ui/pages/findings/findings_page.h"
#include "ui/pages/phases/phases_page.h"
#include "ui/pages/selection/inspector.h"
#include "ui/pages/side_pane.h"
#include "ui/pages/sources/sources_view.h"
#include "ui/session/host.h"
#include "ui/shell/control_bar.h"
#include "ui/shell/desktop_actions.h"
#include "ui/shell/host_controls.h"
#include "ui/shell/host_desk.h"
#include "ui/shell/time_actions.h"
#include "ui/sidebar/processes/process_picker.h"
#include "ui/timeline/hosts/host_lane.h"
#include "ui/timeline/threads/thread_pane.h"
#include "ui/timeline/timeline_view.h"
#include "ui/timeline/tracks/track_controls.h"
#include "ui/widgets/banner.h"

#include <QMenuBar>

#include <algorithm>

namespace loadline::ui {

void MainWindow::addMenus()
{
    const HostPanes& panes = desk_->panes();
    showPicker_->setObjectName("processList");
    showPicker_->setCheckable(true);
    showPicker_->setShortcut(tr("F9"));

    menus_ = {menuBar()->addMenu(tr("&File")), menuBar()->addMenu(tr("&View")), menuBar()->addMenu(tr("&Capture")),
              menuBar()->addMenu(tr("&Help"))};
    addFileMenu();
    QMenu* view = menus_.view;
    view->addActions({controls_->pause, controls_->goLive});
    view->addSeparator();
    view->addActions({controls_->zoomIn, controls_->zoomOut, controls_->zoomToSelection, controls_->fitAll});
    view->addActions(makeTimeActions(*timeline_));
    view->addSeparator();
    view->addActions({panes.tracks->add, panes.tracks->reset});
    controls_->insertAction(controls_->sources, panes.tracks->add);
    addHostMenu();
    view->addSeparator();
    view->addAction(showPicker_);
    view->addActions(panes.picker->listingActions());
    fillSidePane();
    view->addSeparator();
    view->addActions(timeline_->currentLane().threads().actions());

    menus_.capture->addActions({controls_->watch, panes.picker->ruleAction(), controls_->sources});
    if (feed().abilities().launching) {
        auto* launches = new LaunchControl(feed(), *this, *banner_);
        menus_.capture->insertAction(controls_->sources, launches->launch);
        controls_->insertAction(controls_->sources, launches->launch);
        view->insertAction(showPicker_, launches->showOutput);
    }
    new DesktopActions(*this, *menus_.view, *menus_.help);
    menus_.help->addAction(tr("&About Loadline"), this, [this] { showAbout(this); });
}

void MainWindow::addFileMenu()
{
    auto* files = new FileActions(*this);
    connect(files, &FileActions::filesChosen, this, &MainWindow::openRequested);
    auto* saveAll = new QAction(tr("&Save Capture…"), this);
    saveAll->setObjectName("save");
    saveAll->setShortcut(QKeySequence::Save);
    saveAll->setIconText(tr("Save…"));
    saveAll->setToolTip(tr("Write the whole recording to a file that Loadline opens again (Ctrl+S)"));
    controls_->insertAction(controls_->exportData, saveAll);
    connect(saveAll, &QAction::triggered, this, &MainWindow::save);
    connect(saving_, &SaveControl::failed, banner_, &Banner::post);

    QMenu* file = menus_.file;
    file->addAction(files->open);
    menus_.recent = files->recent;
    file->addMenu(files->recent);
    menus_.afterOpening = file->addSeparator();
    file->addAction(saveAll);
    file->addActions({controls_->exportData, controls_->exportPicture});
    file->addSeparator();
    file->addAction(tr("&Preferences…"), QKeySequence(tr("Ctrl+,")), this, [this] { editPreferences(); })
        ->setObjectName("preferences");
    file->addSeparator();
    file->addAction(tr("&Close Window"), QKeySequence(tr("Ctrl+W")), this, &QWidget::close);
    file->addAction(tr("&Quit"), QKeySequence(tr("Ctrl+Q")), this, &ClosingGuard::quit);
}

void MainWindow::addHostMenu()
{
    auto* hosts = new HostControls(session_, *desk_, *controls_);
    menus_.view->addAction(hosts->menuAction());
    connect(hosts, &HostControls::chosen, this, [this] { timeline_->reveal(timeline_->currentLane()); });
    connect(hosts, &HostControls::removalRequested, this, [this](Host& host) {
        Feed& removed = host.feed();
        removed.shortenReadTimeout();
        session_.removeHost(host);
        emit hostRemoved(removed);
    });
}

void MainWindow::fillSidePane()
{
    const HostPanes& panes = desk_->panes();
    side_->addPage(panes.inspector, panes.inspector->toggle);
    side_->addPage(findings_, findings_->toggle);
    side_->addPage(panes.phases, panes.phases->toggle);
    side_->addPage(panes.compare, panes.compare->toggle);
    side_->addPage(panes.sources, controls_->sources);
    menus_.file->insertActions(menus_.afterOpening, {panes.compare->open, panes.compare->remove});
    controls_->insertActions(controls_->sources, {findings_->toggle, panes.inspector->toggle});
    menus_.view->addSeparator();
    menus_.view->addActions({findings_->toggle, panes.phases->toggle, panes.inspector->toggle, panes.inspector->copy,
                             panes.compare->toggle});
}

void MainWindow::addMarking()
{
    auto* field = new MarkerField(*timeline_);
    const QList actions{field->action(), desk_->panes().alerts->action()};
    menus_.capture->addActions(actions);
    controls_->insertActions(controls_->pause, actions);
    connect(field, &MarkerField::marked, this, [this](const QString& label) {
        for (const Host* host : session_.hosts()) {
            host->feed().mark(label, Event::Kind::Marker);
        }
    });
    connect(&session_, &Session::statusChanged, field,
            [this, field] { field->action()->setEnabled(!std::ranges::all_of(session_.hosts(), &Host::failed)); });
}

} // namespace loadline::ui

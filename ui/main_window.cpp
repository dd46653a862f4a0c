#include "ui/main_window.h"

#include "ui/alerts/alert_control.h"
#include "ui/alerts/marker_field.h"
#include "ui/compare/compare_page.h"
#include "ui/desktop/desktop_actions.h"
#include "ui/findings/findings_page.h"
#include "ui/findings/phases_page.h"
#include "ui/findings/spotlight.h"
#include "ui/hosts/host.h"
#include "ui/hosts/host_controls.h"
#include "ui/hosts/host_desk.h"
#include "ui/inspector/inspector.h"
#include "ui/launch/closing_guard.h"
#include "ui/launch/launch_control.h"
#include "ui/navigation.h"
#include "ui/panels/about.h"
#include "ui/panels/banner.h"
#include "ui/panels/control_bar.h"
#include "ui/panels/duration_box.h"
#include "ui/panels/export_control.h"
#include "ui/panels/live_indicator.h"
#include "ui/panels/panes.h"
#include "ui/panels/process_picker.h"
#include "ui/panels/progress_strip.h"
#include "ui/panels/side_pane.h"
#include "ui/panels/sources_view.h"
#include "ui/panels/status_line.h"
#include "ui/panels/thread_pane.h"
#include "ui/time_actions.h"
#include "ui/timeline/host_lane.h"
#include "ui/timeline/timeline_view.h"
#include "ui/timeline/track_controls.h"
#include "ui/workspace/file_actions.h"
#include "ui/workspace/load_control.h"
#include "ui/workspace/preferences_dialog.h"
#include "ui/workspace/save_control.h"

#include <QApplication>
#include <QBoxLayout>
#include <QMenuBar>
#include <QScreen>
#include <QWindow>

namespace loadline::ui {

MainWindow::MainWindow(Feed& feed) : MainWindow(std::vector{&feed}) {}

MainWindow::MainWindow(const std::vector<Feed*>& feeds)
    : controls_(new ControlBar(feeds.front()->settings().interval)),
      presenter_(feeds, controls_->span->duration(), this),
      showPicker_(new QAction(tr("P&rocess List"), this)),
      banner_(new Banner),
      timeline_(new TimelineView(presenter_.current().colors())),
      side_(new SidePane),
      status_(new StatusLine(live())),
      export_(new ExportControl(presenter_, *timeline_, this))
{
    layOut();
    addMenus();
    connectHosts();
    connectControls();

    const Feed::Abilities abilities = feed().abilities();
    if (!abilities.live) {
        showPicker_->setVisible(false);
        controls_->hideLiveControls();
        controls_->span->setDuration(Presenter::wholeRecording);
        new LoadControl(presenter_, *this);
    } else {
        keepSpan(*controls_);
    }
    if (abilities.steering) {
        addMarking();
    }
    showPicker_->setChecked(abilities.processList);
    if (abilities.processList) {
        desk_->panes().picker->focusFilter();
    } else {
        timeline_->setFocus();
    }
}

MainWindow::~MainWindow()
{
    // The panes refer to the timeline, and both to the hosts, which go before a widget's children do.
    desk_.reset();
    delete centralWidget();
}

Feed& MainWindow::feed() const
{
    return presenter_.current().feed();
}

void MainWindow::layOut()
{
    auto* spotlight = new Spotlight(*timeline_, presenter_);
    findings_ = new FindingsPage(*spotlight);
    desk_ = std::make_unique<HostDesk>(
        presenter_, HostDesk::Places{*this, *timeline_, *side_, *findings_->toggle},
        HostPanes::Shared{*spotlight, *banner_, *controls_->exportData, *controls_->sources});
    auto* centre = new QWidget;
    auto* column = new QVBoxLayout(centre);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addWidget(banner_);
    column->addWidget(new Panes(desk_->panes().picker, timeline_, side_), 1);
    desk_->panes().picker->hide();

    addToolBar(controls_);
    setCentralWidget(centre);
    setStatusBar(status_);
    status_->insertPermanentWidget(1, export_->strip());
    auto* saveProgress = new ProgressStrip;
    saveProgress->setObjectName("saveProgress");
    status_->insertPermanentWidget(1, saveProgress);
    saving_ = new SaveControl(*saveProgress, this);
    resize(QSize(1440, 900).boundedTo(screen()->availableSize() * 0.92));
}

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
    auto* hosts = new HostControls(presenter_, *desk_, *controls_);
    menus_.view->addAction(hosts->menuAction());
    connect(hosts, &HostControls::chosen, this, [this] { timeline_->reveal(timeline_->currentLane()); });
    connect(hosts, &HostControls::removalRequested, this, [this](Host& host) {
        const Feed& removed = host.feed();
        presenter_.removeHost(host);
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
        for (const Host* host : presenter_.hosts()) {
            host->feed().mark(label);
        }
    });
    connect(&presenter_, &Presenter::statusChanged, field,
            [this, field] { field->action()->setEnabled(!std::ranges::all_of(presenter_.hosts(), &Host::failed)); });
}

PreferencesDialog& MainWindow::editPreferences()
{
    const auto& storage = presenter_.current().storage();
    auto* dialog =
        new PreferencesDialog(Preferences::load(), storage ? std::optional(storage->size) : std::nullopt, this);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    connect(dialog, &QDialog::accepted, this, [this, dialog] {
        if (!dialog->chosen().store()) {
            banner_->post(tr("The preferences hold for now, but could not be written to the configuration folder."));
        }
        emit preferencesChanged();
    });
    dialog->open();
    return *dialog;
}

void MainWindow::connectHosts()
{
    const auto offerRules = [this] {
        desk_->panes().picker->offerRulesFrom(controls_->widgetForAction(controls_->watch));
    };
    offerRules();
    showTitle();
    showStatus();
    connect(desk_.get(), &HostDesk::switched, this, offerRules);
    connect(desk_.get(), &HostDesk::switched, status_, &StatusLine::forget);
    connect(desk_.get(), &HostDesk::switched, this, &MainWindow::requestProcessList);
    connect(&presenter_, &Presenter::hostsChanged, this, &MainWindow::showTitle);
    connect(&presenter_, &Presenter::statusChanged, this, &MainWindow::showStatus);
    connect(&presenter_, &Presenter::troubled, banner_, &Banner::post);
    connect(&presenter_, &Presenter::historyChanged, status_,
            [this](const SnapshotPtr& newest) { status_->present(*newest); });
}

void MainWindow::connectControls()
{
    connectNavigation(*controls_, *timeline_, presenter_);
    connect(controls_->interval, &DurationBox::durationChanged, this, [this](Nanoseconds interval) {
        for (const Host* host : presenter_.hosts()) {
            host->feed().request(&Settings::interval, interval);
        }
    });

    connect(desk_.get(), &HostDesk::pickerWanted, this, [this] { showPicker_->setChecked(true); });
    connect(showPicker_, &QAction::toggled, this, [this](bool shown) {
        desk_->panes().picker->setVisible(shown);
        requestProcessList();
    });
    connect(controls_->watch, &QAction::triggered, this, [this] {
        showPicker_->setChecked(true);
        desk_->panes().picker->focusFilter();
    });

    const auto openSources = [this] { controls_->sources->setChecked(true); };
    connect(timeline_, &TimelineView::sourcesRequested, this, openSources);
    connect(status_, &StatusLine::sourcesRequested, this, openSources);
    connect(desk_.get(), &HostDesk::peakRequested, this, [this] { editPreferences().editDramPeak(); });

    connect(controls_->exportData, &QAction::triggered, export_,
            [this] { export_->exportData(Preferences::load().commandLines); });
    connect(controls_->exportPicture, &QAction::triggered, export_, &ExportControl::exportPicture);
    connect(export_, &ExportControl::readyChanged, controls_->exportData, &QAction::setEnabled);
    connect(export_, &ExportControl::readyChanged, controls_->exportPicture, &QAction::setEnabled);
    connect(export_, &ExportControl::failed, banner_, &Banner::post);
}

void MainWindow::showCommand(const QString& name, std::optional<int> status)
{
    status_->showCommand(name, status);
}

WallTime MainWindow::origin() const
{
    return feed().recording().start;
}

bool MainWindow::live() const
{
    return feed().abilities().live;
}

void MainWindow::addFileAction(QAction* action)
{
    menus_.file->insertAction(menus_.afterOpening, action);
}

bool MainWindow::canJoin(const Feed& other) const
{
    return other.recording().start == origin() && other.abilities().live == live() &&
           other.abilities().steering == feed().abilities().steering;
}

void MainWindow::addHost(Feed& added)
{
    if (added.abilities().steering) {
        added.request(&Settings::interval, feed().settings().interval); // The toolbar has one for all hosts.
    }
    presenter_.setCurrent(presenter_.addHost(added));
    timeline_->reveal(timeline_->currentLane());
}

void MainWindow::save()
{
    const bool commandLines = Preferences::load().commandLines;
    const std::vector<Host*> hosts = presenter_.recordedHosts();
    const auto onSaved = [this] { emit saved(); };
    if (hosts.size() == 1) {
        saving_->askForFile(hosts.front()->feed().recording(), hosts.front()->feed().saver(commandLines), onSaved);
        return;
    }
    std::vector<HostFile> files;
    for (const Host* host : hosts) {
        HostFile& file = files.emplace_back();
        file.host = host->name();
        file.write = host->feed().saver(commandLines);
    }
    saving_->askForFiles(origin(), files, onSaved);
}

void MainWindow::showTitle()
{
    const std::vector<Host*> hosts = presenter_.hosts();
    setWindowTitle(hosts.size() == 1
                       ? tr("%1 — Loadline").arg(feed().title())
                       : tr("%1 and %2 more — Loadline").arg(hosts.front()->name(), QString::number(hosts.size() - 1)));
}

void MainWindow::showStatus()
{
    const Host& host = presenter_.current();
    status_->setInterval(feed().settings().interval);
    if (controls_->interval->duration() != feed().settings().interval) {
        controls_->interval->showDuration(feed().settings().interval);
    }
    controls_->indicator->setState(host.state());
    const Feed::Link::Phase link = feed().link().phase;
    controls_->indicator->setOffline(link != Feed::Link::Phase::None && link != Feed::Link::Phase::Up);
    controls_->indicator->setStorage(host.storage().value_or(Feed::Storage()));
    if (host.storage()) {
        status_->setStorage(*host.storage());
    }
}

void MainWindow::requestProcessList()
{
    for (const Host* host : presenter_.hosts()) {
        host->feed().request(&Settings::processList,
                             host == &presenter_.current() && presenter_.exposed() && showPicker_->isChecked());
    }
}

void MainWindow::closeEvent(QCloseEvent* event)
{
    QMainWindow::closeEvent(event);
    emit closed();
}

void MainWindow::showEvent(QShowEvent* event)
{
    windowHandle()->installEventFilter(this);
    QMainWindow::showEvent(event);
}

bool MainWindow::eventFilter(QObject* watched, QEvent* event)
{
    // A widget counts as visible while it is minimised or on another desktop. Only its QWindow knows better.
    if (watched == windowHandle() && event->type() == QEvent::Expose) {
        presenter_.setExposed(windowHandle()->isExposed());
        requestProcessList();
    }
    return QMainWindow::eventFilter(watched, event);
}

} // namespace loadline::ui

#include "ui/shell/main_window.h"

#include "ui/dialogs/alerts/alert_control.h"
#include "ui/dialogs/alerts/marker_field.h"
#include "ui/dialogs/export/export_control.h"
#include "ui/dialogs/export/save_control.h"
#include "ui/dialogs/file_actions.h"
#include "ui/dialogs/launch/launch_control.h"
#include "ui/dialogs/preferences_dialog.h"
#include "ui/models/processes/process_model.h"
#include "ui/pages/registry.h"
#include "ui/pages/side_pane.h"
#include "ui/session/host.h"
#include "ui/shell/control_bar.h"
#include "ui/shell/desktop_actions.h"
#include "ui/shell/host_controls.h"
#include "ui/shell/load_control.h"
#include "ui/shell/panes.h"
#include "ui/shell/status_line.h"
#include "ui/sidebar/processes/process_picker.h"
#include "ui/timeline/threads/thread_pane.h"
#include "ui/timeline/timeline_controller.h"
#include "ui/timeline/timeline_view.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/progress_strip.h"

#include <QBoxLayout>
#include <QMenuBar>
#include <QScreen>
#include <QWindow>

#include <algorithm>

namespace loadline::ui {
namespace {

std::unique_ptr<ProcessModel> processesOf(const Host& host)
{
    auto processes = std::make_unique<ProcessModel>();
    processes->follow(host.feed());
    return processes;
}

} // namespace

MainWindow::MainWindow(Feed& feed) : MainWindow(std::vector{&feed}) {}

MainWindow::MainWindow(const std::vector<Feed*>& feeds)
    : session_(feeds, this),
      processes_(session_, processesOf),
      guard_(*this),
      toolbar_(new ControlBar(session_)),
      banner_(new Banner),
      picker_(new ProcessPicker(processes_.current(), session_.current().colors())),
      timeline_(new TimelineView(session_.axis(), session_.current().colors())),
      controller_(std::make_unique<TimelineController>(session_, *timeline_)),
      pages_(makePages(session_)),
      status_(new StatusLine(session_.live()))
{
    layOut();
    connectSaving();
    addFileMenu();
    QMenu& view = addViewMenu();
    addCaptureMenu(view);
    new DesktopActions(*this, view, *menuBar()->addMenu(tr("&Help")));
    connectProcessList();
    connectStatus();

    if (!session_.live()) {
        toolbar_->hideLiveControls();
        new LoadControl(session_, *this);
    }
    session_.actions().processList->setChecked(feed().abilities().processList);
    if (feed().abilities().processList) {
        picker_->focusFilter();
    } else {
        timeline_->setFocus();
    }
}

MainWindow::~MainWindow()
{
    // These refer to the session, which goes before a widget's children do.
    session_.axis().moveCursor(std::nullopt);
    alerts_.reset();
    controller_.reset();
    delete centralWidget();
}

Feed& MainWindow::feed() const
{
    return session_.current().feed();
}

void MainWindow::layOut()
{
    auto* centre = new QWidget;
    QVBoxLayout* column = flushColumn(centre);
    column->addWidget(banner_);
    column->addWidget(new Panes(picker_, timeline_, new SidePane(pages_)), 1);
    picker_->hide();
    addToolBar(toolbar_);
    setCentralWidget(centre);
    setStatusBar(status_);
    resize(QSize(1440, 900).boundedTo(screen()->availableSize() * 0.92));
}

void MainWindow::addFileMenu()
{
    const Actions& actions = session_.actions();
    auto* files = new FileActions(*this);
    connect(files, &FileActions::filesChosen, this, &MainWindow::openRequested);
    connect(actions.editDramPeak, &QAction::triggered, this, [this] { editPreferences().editDramPeak(); });

    fileMenu_ = menuBar()->addMenu(tr("&File"));
    fileMenu_->addAction(files->open);
    recentMenu_ = files->recent;
    fileMenu_->addMenu(recentMenu_);
    for (const Page* page : std::as_const(pages_)) {
        fileMenu_->addActions(page->placement().fileMenu);
    }
    afterOpening_ = fileMenu_->addSeparator();
    fileMenu_->addActions({actions.save, actions.exportData, actions.exportPicture});
    fileMenu_->addSeparator();
    fileMenu_->addAction(tr("&Preferences…"), QKeySequence(tr("Ctrl+,")), this, [this] { editPreferences(); })
        ->setObjectName("preferences");
    fileMenu_->addSeparator();
    fileMenu_->addAction(tr("&Close Window"), QKeySequence(tr("Ctrl+W")), this, &QWidget::close);
    fileMenu_->addAction(tr("&Quit"), QKeySequence(tr("Ctrl+Q")), this, &ClosingGuard::quit);
}

QMenu& MainWindow::addViewMenu()
{
    const Actions& actions = session_.actions();
    const TrackControls& tracks = controller_->tracks();
    QMenu& view = *menuBar()->addMenu(tr("&View"));
    view.addActions({actions.pause, actions.goLive});
    view.addSeparator();
    view.addActions({actions.zoomIn, actions.zoomOut, actions.zoomToSelection, actions.fitAll, actions.previousMarker,
                     actions.nextMarker, actions.clockTime});
    view.addSeparator();
    view.addActions({tracks.add, tracks.reset, makeHostMenu()});
    toolbar_->insertAction(actions.sources, tracks.add);
    view.addSeparator();
    view.addAction(actions.processList);
    view.addActions(picker_->listingActions());
    view.addSeparator();
    for (const Page* page : std::as_const(pages_)) {
        view.addActions(page->placement().viewMenu);
        toolbar_->insertActions(actions.sources, page->placement().toolbar);
    }
    view.addSeparator();
    view.addActions(timeline_->threads().actions());
    return view;
}

QAction* MainWindow::makeHostMenu()
{
    auto* hosts = new HostControls(session_, *toolbar_);
    connect(controller_.get(), &TimelineController::menuRequested, hosts, &HostControls::showMenu);
    connect(hosts, &HostControls::chosen, this, [this] { timeline_->reveal(timeline_->currentLane()); });
    connect(hosts, &HostControls::removalRequested, this, [this](Host& host) {
        Feed& removed = host.feed();
        removed.shortenReadTimeout();
        session_.removeHost(host);
        emit hostRemoved(removed);
    });
    return hosts->menuAction();
}

void MainWindow::addCaptureMenu(QMenu& view)
{
    const Actions& actions = session_.actions();
    QMenu* capture = menuBar()->addMenu(tr("&Capture"));
    capture->addActions({actions.watch, picker_->ruleAction()});
    if (feed().abilities().launching) {
        launches_ = new LaunchControl(feed(), *this, *banner_, guard_);
        capture->addAction(launches_->launch);
        toolbar_->insertAction(actions.sources, launches_->launch);
        view.insertAction(actions.processList, launches_->showOutput);
    }
    capture->addAction(actions.sources);
    if (feed().abilities().steering) {
        addMarking(*capture);
    }
}

void MainWindow::addMarking(QMenu& capture)
{
    auto* field = new MarkerField(*timeline_);
    alerts_ = std::make_unique<AlertControl>(session_, *banner_);
    const QList actions{field->action(), alerts_->action()};
    capture.addActions(actions);
    toolbar_->insertActions(session_.actions().pause, actions);
    connect(field, &MarkerField::marked, this, [this](const QString& label) {
        for (const Host* host : session_.hosts()) {
            host->feed().mark(label, Event::Kind::Marker);
        }
    });
    connect(&session_, &Session::statusChanged, field,
            [this, field] { field->action()->setEnabled(!std::ranges::all_of(session_.hosts(), &Host::failed)); });
}

void MainWindow::connectSaving()
{
    auto* exporting = new ExportControl(session_, *timeline_, this);
    auto* saveProgress = new ProgressStrip;
    saveProgress->setObjectName("saveProgress");
    saving_ = new SaveControl(*saveProgress, this);
    status_->insertPermanentWidget(1, exporting->strip());
    status_->insertPermanentWidget(1, saveProgress);
    connect(session_.actions().save, &QAction::triggered, this, [this] { saving_->askForFiles(session_); });
    connect(saving_, &SaveControl::failed, banner_, &Banner::post);
    connect(exporting, &ExportControl::failed, banner_, &Banner::post);
    guard_.add([this](const ClosingGuard::Proceed& close) { return saving_->askAboutUnwritten(session_, close); });
}

void MainWindow::connectProcessList()
{
    const Actions& actions = session_.actions();
    picker_->follow(session_.axis());
    picker_->offerRulesFrom(toolbar_->widgetForAction(actions.watch));
    for (QAction* action : picker_->listingActions() + QList{picker_->ruleAction()}) {
        action->setVisible(session_.live());
    }
    connect(&session_, &Session::historyChanged, picker_, &ProcessPicker::present);
    connect(&session_, &Session::currentChanged, this, [this] {
        picker_->setProcesses(processes_.current(), session_.current().colors());
        requestProcessList();
    });
    connect(picker_, &ProcessPicker::wanted, this, [&actions] { actions.processList->setChecked(true); });
    connect(actions.processList, &QAction::toggled, this, [this](bool shown) {
        picker_->setVisible(shown);
        requestProcessList();
    });
    connect(actions.watch, &QAction::triggered, this, [this, &actions] {
        actions.processList->setChecked(true);
        picker_->focusFilter();
    });
}

void MainWindow::connectStatus()
{
    showTitle();
    showStatus();
    connect(&session_, &Session::hostsChanged, this, &MainWindow::showTitle);
    connect(&session_, &Session::statusChanged, this, &MainWindow::showStatus);
    connect(&session_, &Session::warning, banner_, &Banner::post);
    connect(&session_, &Session::recovered, banner_, &Banner::withdraw);
    connect(&session_, &Session::currentChanged, status_, &StatusLine::forget);
    connect(&session_, &Session::historyChanged, status_,
            [this](const SnapshotPtr& newest) { status_->present(*newest); });
    connect(status_, &StatusLine::sourcesRequested, this, [this] { session_.actions().sources->setChecked(true); });
}

PreferencesDialog& MainWindow::editPreferences()
{
    const auto& storage = session_.current().storage();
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

void MainWindow::showCommand(const QString& name, std::optional<int> status)
{
    status_->showCommand(name, status);
}

WallTime MainWindow::origin() const
{
    return feed().recording().start;
}

void MainWindow::addFileAction(QAction* action) const
{
    fileMenu_->insertAction(afterOpening_, action);
}

void MainWindow::addOpenAction(QAction* action) const
{
    const QList<QAction*> actions = fileMenu_->actions();
    fileMenu_->insertAction(actions.at(actions.indexOf(recentMenu_->menuAction()) + 1), action);
}

QList<QAction*> MainWindow::paneSwitches() const
{
    QList<QAction*> switches;
    if (session_.live()) { // A file has no process list, which says nothing about the next live window.
        switches << session_.actions().processList;
    }
    for (const Page* page : pages_) {
        if (page->placement().reopens) {
            switches << page->toggle;
        }
    }
    return switches;
}

bool MainWindow::canJoin(const Feed& other) const
{
    return other.recording().start == origin() && other.abilities().live == session_.live() &&
           other.abilities().steering == feed().abilities().steering;
}

void MainWindow::addHost(Feed& added)
{
    if (added.abilities().steering) {
        added.request(&Settings::interval, feed().settings().interval); // The toolbar has one for all hosts.
    }
    session_.setCurrent(session_.addHost(added));
    timeline_->reveal(timeline_->currentLane());
}

void MainWindow::showTitle()
{
    const std::vector<Host*> hosts = session_.hosts();
    setWindowTitle(hosts.size() == 1
                       ? tr("%1 — Loadline").arg(feed().title())
                       : tr("%1 and %2 more — Loadline").arg(hosts.front()->name(), QString::number(hosts.size() - 1)));
}

void MainWindow::showStatus()
{
    status_->setInterval(feed().settings().interval);
    if (const auto& storage = session_.current().storage()) {
        status_->setStorage(*storage);
    }
}

void MainWindow::requestProcessList()
{
    for (const Host* host : session_.hosts()) {
        host->feed().request(&Settings::processList, host == &session_.current() && session_.exposed() &&
                                                         session_.actions().processList->isChecked());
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
        session_.setExposed(windowHandle()->isExposed());
        requestProcessList();
    }
    return QMainWindow::eventFilter(watched, event);
}

} // namespace loadline::ui

#include "ui/main_window.h"

#include "ui/alerts/alert_control.h"
#include "ui/alerts/marker_field.h"
#include "ui/compare/compare_page.h"
#include "ui/desktop/desktop_actions.h"
#include "ui/feeds/source_requests.h"
#include "ui/findings/analysis_pages.h"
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

MainWindow::MainWindow(Feed& feed)
    : feed_(feed),
      controls_(new ControlBar(feed.settings().interval)),
      presenter_(feed.recording(), controls_->span->duration(), this),
      showPicker_(new QAction(tr("P&rocess List"), this)),
      banner_(new Banner),
      picker_(new ProcessPicker(processes_, colors_)),
      timeline_(new TimelineView(colors_)),
      sources_(new SourcesView(feed)),
      side_(new SidePane),
      status_(new StatusLine(feed.abilities().live)),
      export_(new ExportControl(feed, *timeline_, this))
{
    setWindowTitle(tr("%1 — Loadline").arg(feed.title()));
    layOut();
    addMenus();
    connectFeed();
    connectControls();

    const Feed::Abilities abilities = feed.abilities();
    presenter_.setLive(abilities.live);
    if (!abilities.live) {
        hideLiveControls();
        controls_->span->setDuration(Presenter::wholeRecording);
        controls_->indicator->setState(Feed::State::Loading);
        new LoadControl(feed, presenter_, *this);
    } else {
        keepSpan(*controls_);
    }
    if (abilities.steering) {
        timeline_->offerEnabling();
        const QList actions{(new MarkerField(feed, *timeline_))->action(),
                            (new AlertControl(feed, *banner_))->action()};
        menus_.capture->addActions(actions);
        controls_->insertActions(controls_->pause, actions);
    }
    showPicker_->setChecked(abilities.processList);
    processes_.setWatchList(feed.settings().watch);
    if (abilities.processList) {
        picker_->focusFilter();
    } else {
        timeline_->setFocus();
    }
}

MainWindow::~MainWindow()
{
    // The panes refer to members, which go before a widget's children do.
    delete centralWidget();
}

void MainWindow::layOut()
{
    auto* centre = new QWidget;
    auto* column = new QVBoxLayout(centre);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addWidget(banner_);
    column->addWidget(new Panes(picker_, timeline_, side_), 1);
    picker_->hide();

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
    auto* tracks = new TrackControls(timeline_->tracks(), this);
    view->addActions({tracks->add, tracks->reset});
    controls_->insertAction(controls_->sources, tracks->add);
    view->addSeparator();
    view->addAction(showPicker_);
    view->addActions(picker_->listingActions());
    fillSidePane();
    view->addSeparator();
    view->addActions(timeline_->findChild<ThreadPane*>()->actions());

    menus_.capture->addActions({controls_->watch, picker_->ruleAction(), controls_->sources});
    if (feed_.abilities().steering) {
        auto* launches = new LaunchControl(feed_, *this, *banner_);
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
    auto* save = new QAction(tr("&Save Capture…"), this);
    save->setObjectName("save");
    save->setShortcut(QKeySequence::Save);
    save->setIconText(tr("Save…"));
    save->setToolTip(tr("Write the whole recording to a file that Loadline opens again (Ctrl+S)"));
    controls_->insertAction(controls_->exportData, save);
    connect(save, &QAction::triggered, this, [this] {
        saving_->askForFile(feed_.recording(), feed_.saver(Preferences::load().commandLines), [this] { emit saved(); });
    });
    connect(saving_, &SaveControl::failed, banner_, &Banner::post);

    QMenu* file = menus_.file;
    file->addAction(files->open);
    file->addMenu(files->recent);
    menus_.afterOpening = file->addSeparator();
    file->addAction(save);
    file->addActions({controls_->exportData, controls_->exportPicture});
    file->addSeparator();
    file->addAction(tr("&Preferences…"), QKeySequence(tr("Ctrl+,")), this, [this] { editPreferences(); })
        ->setObjectName("preferences");
    file->addSeparator();
    file->addAction(tr("&Close Window"), QKeySequence(tr("Ctrl+W")), this, &QWidget::close);
    file->addAction(tr("&Quit"), QKeySequence(tr("Ctrl+Q")), this, &ClosingGuard::quit);
}

void MainWindow::fillSidePane()
{
    auto* inspector = new Inspector(feed_, timeline_->axis(), colors_, *controls_->exportData);
    side_->addPage(inspector, inspector->toggle);
    const QList analyses = addAnalysisPages(*side_, feed_, *timeline_, presenter_, colors_);
    auto* compare = new ComparePage(timeline_->axis(), colors_);
    side_->addPage(compare, compare->toggle);
    inspector->yieldTo(analyses + QList{compare->toggle});
    menus_.file->insertActions(menus_.file->actions().at(2), {compare->open, compare->remove});
    side_->addPage(sources_, controls_->sources);
    connect(side_, &SidePane::closed, inspector, &Inspector::noteClosed);
    controls_->insertActions(controls_->sources, {analyses.front(), inspector->toggle});
    menus_.view->addSeparator();
    menus_.view->addActions(analyses);
    menus_.view->addActions({inspector->toggle, inspector->copy});
    menus_.view->addAction(compare->toggle);
}

void MainWindow::hideLiveControls()
{
    for (QAction* action : picker_->listingActions()) {
        action->setVisible(false);
    }
    picker_->ruleAction()->setVisible(false);
    showPicker_->setVisible(false);
    controls_->hideLiveControls();
    timeline_->hideInvitation();
}

PreferencesDialog& MainWindow::editPreferences()
{
    auto* dialog = new PreferencesDialog(Preferences::load(), sizeInUse_, this);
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

void MainWindow::connectFeed()
{
    connect(&feed_, &Feed::frameArrived, &presenter_, &Presenter::append);
    connect(&feed_, &Feed::digestArrived, &presenter_, &Presenter::appendDigest);
    connect(&feed_, &Feed::droppedBefore, &presenter_, &Presenter::dropBefore);
    connect(&feed_, &Feed::processListChanged, &processes_, &ProcessModel::apply);
    connect(&feed_, &Feed::troubled, banner_, &Banner::post);
    connect(&feed_, &Feed::failed, banner_, &Banner::post);
    connect(&feed_, &Feed::stateChanged, controls_->indicator, &LiveIndicator::setState);
    connect(&feed_, &Feed::storageChanged, this, [this](const Feed::Storage& storage) {
        sizeInUse_ = storage.size;
        status_->setStorage(storage);
        controls_->indicator->setStorage(storage);
    });
    connect(&feed_, &Feed::settingsChanged, this, [this] {
        processes_.setWatchList(feed_.settings().watch);
        status_->setInterval(feed_.settings().interval);
    });
    status_->setInterval(feed_.settings().interval);
    connect(&presenter_, &Presenter::historyChanged, this, &MainWindow::presentNewest);
    connect(&presenter_, &Presenter::troubled, banner_, &Banner::post);
    presenter_.setReplay([this] { return feed_.replay(); });
}

void MainWindow::connectControls()
{
    connectNavigation(*controls_, *timeline_, presenter_);
    connect(controls_->interval, &DurationBox::durationChanged, this,
            [this](Nanoseconds interval) { feed_.request(&Settings::interval, interval); });
    connect(&processes_, &ProcessModel::watchListEdited, this,
            [this](const WatchList& watch) { feed_.request(&Settings::watch, watch); });

    picker_->follow(timeline_->axis());
    picker_->offerRulesFrom(controls_->widgetForAction(controls_->watch));
    connect(picker_, &ProcessPicker::wanted, this, [this] { showPicker_->setChecked(true); });
    connect(showPicker_, &QAction::toggled, picker_, &QWidget::setVisible);
    connect(showPicker_, &QAction::toggled, this, &MainWindow::requestProcessList);
    connect(controls_->watch, &QAction::triggered, this, [this] {
        showPicker_->setChecked(true);
        picker_->focusFilter();
    });

    const auto openSources = [this] { controls_->sources->setChecked(true); };
    connect(timeline_, &TimelineView::sourcesRequested, this, openSources);
    connect(status_, &StatusLine::sourcesRequested, this, openSources);
    connect(timeline_, &TimelineView::enablingRequested, this, [this] { enableDram(feed_); });
    connect(sources_, &SourcesView::peakRequested, this, [this] { editPreferences().editDramPeak(); });

    connect(controls_->exportData, &QAction::triggered, export_,
            [this] { export_->exportData(presenter_.snapshot(), Preferences::load().commandLines); });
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
    return feed_.recording().start;
}

bool MainWindow::live() const
{
    return feed_.abilities().live;
}

void MainWindow::addFileAction(QAction* action)
{
    menus_.file->insertAction(menus_.afterOpening, action);
}

void MainWindow::presentNewest(const SnapshotPtr& snapshot)
{
    status_->present(*snapshot);
    sources_->present(*snapshot);
    picker_->present(snapshot);
}

void MainWindow::requestProcessList()
{
    feed_.request(&Settings::processList, presenter_.exposed() && showPicker_->isChecked());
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

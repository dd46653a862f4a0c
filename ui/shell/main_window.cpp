#include "ui/shell/main_window.h"

#include "ui/dialogs/export/export_control.h"
#include "ui/dialogs/export/save_control.h"
#include "ui/dialogs/preferences_dialog.h"
#include "ui/dialogs/unwritten_question.h"
#include "ui/pages/findings/findings_page.h"
#include "ui/pages/findings/spotlight.h"
#include "ui/pages/side_pane.h"
#include "ui/session/host.h"
#include "ui/shell/control_bar.h"
#include "ui/shell/host_desk.h"
#include "ui/shell/live_indicator.h"
#include "ui/shell/load_control.h"
#include "ui/shell/navigation.h"
#include "ui/shell/panes.h"
#include "ui/shell/status_line.h"
#include "ui/sidebar/processes/process_picker.h"
#include "ui/timeline/timeline_view.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/duration_box.h"
#include "ui/widgets/progress_strip.h"

#include <QApplication>
#include <QBoxLayout>
#include <QCloseEvent>
#include <QMenu>
#include <QScreen>
#include <QWindow>

namespace loadline::ui {

MainWindow::MainWindow(Feed& feed) : MainWindow(std::vector{&feed}) {}

MainWindow::MainWindow(const std::vector<Feed*>& feeds)
    : controls_(new ControlBar(feeds.front()->settings().interval)),
      session_(feeds, controls_->span->duration(), this),
      showPicker_(new QAction(tr("P&rocess List"), this)),
      banner_(new Banner),
      timeline_(new TimelineView(session_.current().colors())),
      side_(new SidePane),
      status_(new StatusLine(live())),
      export_(new ExportControl(session_, *timeline_, this))
{
    layOut();
    addMenus();
    connectHosts();
    connectControls();

    const Feed::Abilities abilities = feed().abilities();
    if (!abilities.live) {
        showPicker_->setVisible(false);
        controls_->hideLiveControls();
        controls_->span->setDuration(Session::wholeRecording);
        new LoadControl(session_, *this);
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
    return session_.current().feed();
}

void MainWindow::layOut()
{
    auto* spotlight = new Spotlight(*timeline_, session_);
    findings_ = new FindingsPage(*spotlight);
    desk_ = std::make_unique<HostDesk>(
        session_, HostDesk::Places{*this, *timeline_, *side_, *findings_->toggle},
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
    connect(&session_, &Session::hostsChanged, this, &MainWindow::showTitle);
    connect(&session_, &Session::statusChanged, this, &MainWindow::showStatus);
    connect(&session_, &Session::warning, banner_, &Banner::post);
    connect(&session_, &Session::recovered, banner_, &Banner::withdraw);
    connect(&session_, &Session::historyChanged, status_,
            [this](const SnapshotPtr& newest) { status_->present(*newest); });
}

void MainWindow::connectControls()
{
    connectNavigation(*controls_, *timeline_, session_);
    connect(controls_->interval, &DurationBox::durationChanged, this, [this](Nanoseconds interval) {
        for (const Host* host : session_.hosts()) {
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

void MainWindow::addFileAction(QAction* action) const
{
    menus_.file->insertAction(menus_.afterOpening, action);
}

void MainWindow::addOpenAction(QAction* action) const
{
    const QList<QAction*> actions = menus_.file->actions();
    menus_.file->insertAction(actions.at(actions.indexOf(menus_.recent->menuAction()) + 1), action);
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
    session_.setCurrent(session_.addHost(added));
    timeline_->reveal(timeline_->currentLane());
}

void MainWindow::save()
{
    const bool commandLines = Preferences::load().commandLines;
    const std::vector<Host*> hosts = session_.recordedHosts();
    if (hosts.size() == 1) {
        saving_->askForFile({origin(), hosts.front()->feed().saver(commandLines)});
        return;
    }
    std::vector<HostFile> files;
    for (const Host* host : hosts) {
        HostFile& file = files.emplace_back();
        file.host = host->name();
        file.write = host->feed().saver(commandLines);
    }
    saving_->askForFiles(origin(), files);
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
    const Host& host = session_.current();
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
    for (const Host* host : session_.hosts()) {
        host->feed().request(&Settings::processList,
                             host == &session_.current() && session_.exposed() && showPicker_->isChecked());
    }
}

void MainWindow::closeEvent(QCloseEvent* event)
{
    std::uint64_t unwritten = 0;
    for (const Host* host : session_.hosts()) {
        unwritten += host->storage().value_or(Feed::Storage{}).held;
    }
    if (unwritten == 0) {
        QMainWindow::closeEvent(event);
        emit closed();
        return;
    }
    event->ignore();
    askAboutUnwritten(*this, unwritten, [this] { save(); }, [this] { emit closed(); });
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

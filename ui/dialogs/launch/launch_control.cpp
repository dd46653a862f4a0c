#include "ui/dialogs/launch/launch_control.h"

#include "ui/dialogs/launch/launch_dialog.h"
#include "ui/dialogs/launch/launched_job.h"
#include "ui/dialogs/launch/output_pane.h"
#include "ui/dialogs/launch/running_jobs_question.h"
#include "ui/feeds/feed.h"
#include "ui/session/actions.h"
#include "ui/settings/preferences.h"
#include "ui/theme/text.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/closing_guard.h"

#include <QAction>
#include <QDockWidget>
#include <QMainWindow>
#include <QStatusBar>
#include <QToolButton>

namespace loadline::ui {

LaunchControl::LaunchControl(Feed& feed, QMainWindow& window, Banner& banner, ClosingGuard& guard)
    : QObject(&window),
      launch(makeAction(*this, "launch", tr("&Launch a Command…"), tr("Ctrl+R"),
                        tr("Start a command and watch it from its start"))),
      showOutput(makeAction(*this, "showOutput", tr("Command O&utput"), tr("F7"))),
      feed_(feed),
      window_(window),
      banner_(banner),
      guard_(guard)
{
    launch->setIconText(tr("Launch…"));
    launch->setEnabled(false);
    showOutput->setCheckable(true);
    showOutput->setEnabled(false);
    connect(launch, &QAction::triggered, this, &LaunchControl::openDialog);
}

void LaunchControl::enable(Services services)
{
    services_ = std::move(services);
    launch->setEnabled(true);
}

void LaunchControl::openDialog()
{
    if (!recent_) {
        recent_.emplace();
    }
    auto* dialog =
        new LaunchDialog(*recent_, [this](const LaunchRequest& request) { start(request, nullptr); }, &window_);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->open();
}

void LaunchControl::start(const LaunchRequest& request, const LaunchedJob* replaced)
{
    auto* job = new LaunchedJob(services_->launcher, request);
    watch(*job);
    note(*job);
    connect(job, &LaunchedJob::exited, this, services_->hurry);
    recent_->add(request, feed_.settings().commandLines && Preferences::load().commandLines);
    if (pane_ == nullptr) {
        addPane();
    }
    pane_->add(*job, replaced);
    showOutput->setChecked(true);
}

void LaunchControl::runAgain(const LaunchedJob* job)
{
    try {
        start(job->request(), job);
    } catch (const Failure& failure) {
        banner_.post(tr("Nothing was launched: %1").arg(displayText(failure.what())));
    }
}

void LaunchControl::watch(const LaunchedJob& job)
{
    try {
        WatchList list = feed_.settings().watch;
        list.processes.push_back(services_->identify(job.pid()));
        feed_.request(&Settings::watch, list);
        services_->hurry();
    } catch (const Failure& failure) {
        banner_.post(tr("%1 was launched, but is not in the charts. %2").arg(job.name(), sentence(failure.what())));
    }
}

void LaunchControl::note(const LaunchedJob& job)
{
    feed_.setNote({job.maskedCommand(), std::nullopt});
    disconnect(noteOnExit_); // A recording is listed under its last launch.
    noteOnExit_ = connect(&job, &LaunchedJob::exited, this,
                          [this, &job] { feed_.setNote({job.maskedCommand(), job.ending()->status}); });
}

void LaunchControl::addPane()
{
    pane_ = new OutputPane;
    dock_ = new QDockWidget(tr("Command Output"));
    dock_->setObjectName("commandOutput");
    dock_->setFeatures(QDockWidget::NoDockWidgetFeatures);
    dock_->setTitleBarWidget(new QWidget); // The tabs serve as its title.
    dock_->toggleViewAction()->setVisible(false);
    dock_->setWidget(pane_);
    window_.addDockWidget(Qt::BottomDockWidgetArea, dock_);
    window_.resizeDocks({dock_}, {window_.height() / 5}, Qt::Vertical);
    guard_.add(std::bind_front(&RunningJobsQuestion::ask, new RunningJobsQuestion(window_, *pane_)));

    summary_ = new QToolButton;
    summary_->setObjectName("launchSummary");
    summary_->setAutoRaise(true);
    summary_->setToolTip(tr("Show or hide the output (F7)"));
    window_.statusBar()->addPermanentWidget(summary_);

    connect(summary_, &QToolButton::clicked, showOutput, &QAction::trigger);
    connect(showOutput, &QAction::toggled, dock_, &QWidget::setVisible);
    connect(showOutput, &QAction::triggered, pane_, [this](bool shown) {
        if (shown) {
            pane_->currentWidget()->setFocus();
        }
    });
    connect(pane_, &OutputPane::hideRequested, showOutput, &QAction::toggle);
    connect(pane_, &OutputPane::againRequested, this, &LaunchControl::runAgain);
    connect(pane_, &OutputPane::changed, this, &LaunchControl::summarise);
}

void LaunchControl::summarise()
{
    const QList<LaunchedJob*> jobs = pane_->jobs();
    showOutput->setEnabled(!jobs.isEmpty());
    summary_->setVisible(!jobs.isEmpty());
    if (jobs.isEmpty()) {
        showOutput->setChecked(false);
        return;
    }
    const auto running = std::ranges::count_if(jobs, &LaunchedJob::runs);
    const auto failed =
        std::ranges::count_if(jobs, [](const LaunchedJob* job) { return !job->runs() && job->ending()->status != 0; });
    QStringList parts;
    for (const auto& [count, text] :
         {std::pair(running, tr("%1 running")), std::pair(failed, tr("%1 failed or stopped"))}) {
        if (count > 0) {
            parts << text.arg(count);
        }
    }
    summary_->setText(tr("Launched: %1").arg(parts.isEmpty() ? tr("done") : parts.join(tr(", "))));
}

} // namespace loadline::ui

#include "ui/dialogs/launch/running_jobs_question.h"

#include "ui/dialogs/launch/launched_job.h"
#include "ui/dialogs/launch/output_pane.h"

#include <QMessageBox>
#include <QPushButton>

namespace loadline::ui {
namespace {

QPushButton* addButton(QMessageBox& box, const QString& text, const char* name, QMessageBox::ButtonRole role)
{
    QPushButton* button = box.addButton(text, role);
    button->setObjectName(name);
    return button;
}

QString listOf(const QList<LaunchedJob*>& jobs)
{
    constexpr qsizetype maxNamed = 8;
    QStringList lines;
    for (const LaunchedJob* job : jobs.mid(0, maxNamed)) {
        lines << RunningJobsQuestion::tr("%1 (PID %2)").arg(job->name(), QString::number(job->pid()));
    }
    if (jobs.size() > maxNamed) {
        lines << RunningJobsQuestion::tr("and %1 more").arg(jobs.size() - maxNamed);
    }
    return lines.join(u'\n');
}

} // namespace

RunningJobsQuestion::RunningJobsQuestion(QWidget& window, OutputPane& pane)
    : QObject(&pane), window_(window), pane_(pane)
{
}

QList<LaunchedJob*> RunningJobsQuestion::running() const
{
    QList<LaunchedJob*> jobs = pane_.jobs();
    jobs.removeIf([](const LaunchedJob* job) { return !job->runs(); });
    return jobs;
}

bool RunningJobsQuestion::ask(std::function<void()> close)
{
    if (running().isEmpty()) {
        return false;
    }
    close_ = std::move(close);
    if (box_ && box_->isVisible()) {
        box_->activateWindow();
        return true;
    }
    const bool one = running().size() == 1;
    QMessageBox* box = makeBox(one ? tr("A command that you launched is still running.")
                                   : tr("Commands that you launched are still running."),
                               tr("What is left running goes on writing to its log, but is no longer recorded."));
    QPushButton* stop =
        addButton(*box, one ? tr("&Stop It") : tr("&Stop Them"), "stopAndClose", QMessageBox::DestructiveRole);
    connect(stop, &QPushButton::clicked, this, &RunningJobsQuestion::awaitEnd, Qt::QueuedConnection);
    box->open();
    return true;
}

void RunningJobsQuestion::awaitEnd()
{
    if (running().isEmpty()) {
        proceed();
        return;
    }
    for (LaunchedJob* job : running()) {
        job->stop();
    }
    // Nothing is killed unasked: a job may need minutes to write its checkpoint.
    QMessageBox* box =
        makeBox(tr("Waiting for the end of:"), tr("SIGTERM has been sent. The window closes by itself."));
    connect(addButton(*box, tr("&Kill"), "killAndClose", QMessageBox::DestructiveRole), &QPushButton::clicked, this,
            [this] {
                for (LaunchedJob* job : running()) {
                    job->kill();
                }
                proceed();
            });
    connect(&pane_, &OutputPane::changed, box, [this, box] {
        if (box->isVisible() && running().isEmpty()) {
            box->reject();
            proceed();
        }
    });
    box->setDefaultButton(QMessageBox::Cancel);
    box->open();
}

QMessageBox* RunningJobsQuestion::makeBox(const QString& text, const QString& detail)
{
    box_ = new QMessageBox(QMessageBox::Question, tr("Close the Window"), QString(), QMessageBox::Cancel, &window_);
    box_->setAttribute(Qt::WA_DeleteOnClose);
    box_->setTextFormat(Qt::PlainText);
    box_->setText(text + "\n\n" + listOf(running()) + "\n\n" + detail);
    QPushButton* leave = addButton(*box_, tr("&Leave Running"), "leaveRunning", QMessageBox::AcceptRole);
    box_->setDefaultButton(leave);
    connect(leave, &QPushButton::clicked, this, &RunningJobsQuestion::proceed);
    return box_;
}

void RunningJobsQuestion::proceed()
{
    QMetaObject::invokeMethod(this, close_, Qt::QueuedConnection); // Only once the box has gone.
}

} // namespace loadline::ui

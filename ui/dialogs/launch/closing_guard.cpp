#include "ui/dialogs/launch/closing_guard.h"

#include "ui/dialogs/launch/launched_job.h"
#include "ui/dialogs/launch/output_pane.h"

#include <QApplication>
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
        lines << ClosingGuard::tr("%1 (PID %2)").arg(job->name(), QString::number(job->pid()));
    }
    if (jobs.size() > maxNamed) {
        lines << ClosingGuard::tr("and %1 more").arg(jobs.size() - maxNamed);
    }
    return lines.join(u'\n');
}

} // namespace

ClosingGuard::ClosingGuard(QWidget& window, const OutputPane& pane) : QObject(&window), window_(window), pane_(pane)
{
    window.installEventFilter(this);
    connect(&pane, &QObject::destroyed, this, [this] { decided_ = true; });
}

void ClosingGuard::quit()
{
    for (const QWidget* window : QApplication::topLevelWidgets()) {
        auto* guard = window->findChild<ClosingGuard*>(QString(), Qt::FindDirectChildrenOnly);
        if (guard != nullptr && !guard->decided_ && !guard->running().isEmpty()) {
            guard->ask(&ClosingGuard::quit);
            return;
        }
    }
    QApplication::closeAllWindows();
}

bool ClosingGuard::eventFilter(QObject* /*watched*/, QEvent* event)
{
    if (event->type() != QEvent::Close || decided_ || running().isEmpty()) {
        return false;
    }
    event->ignore();
    ask([this] { window_.close(); });
    return true;
}

QList<LaunchedJob*> ClosingGuard::running() const
{
    QList<LaunchedJob*> jobs = pane_.jobs();
    jobs.removeIf([](const LaunchedJob* job) { return !job->runs(); });
    return jobs;
}

void ClosingGuard::ask(std::function<void()> close)
{
    close_ = std::move(close);
    window_.setWindowState(window_.windowState() & ~Qt::WindowMinimized);
    if (box_ && box_->isVisible()) {
        box_->activateWindow();
        return;
    }
    const bool one = running().size() == 1;
    QMessageBox* box = makeBox(one ? tr("A command that you launched is still running.")
                                   : tr("Commands that you launched are still running."),
                               tr("What is left running goes on writing to its log, but is no longer recorded."));
    QPushButton* stop =
        addButton(*box, one ? tr("&Stop It") : tr("&Stop Them"), "stopAndClose", QMessageBox::DestructiveRole);
    connect(stop, &QPushButton::clicked, this, &ClosingGuard::awaitEnd, Qt::QueuedConnection);
    box->setDefaultButton(box->findChild<QPushButton*>("leaveRunning"));
    box->open();
}

void ClosingGuard::awaitEnd()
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

QMessageBox* ClosingGuard::makeBox(const QString& text, const QString& detail)
{
    box_ = new QMessageBox(QMessageBox::Question, tr("Close the Window"), QString(), QMessageBox::Cancel, &window_);
    box_->setAttribute(Qt::WA_DeleteOnClose);
    box_->setTextFormat(Qt::PlainText);
    box_->setText(text + "\n\n" + listOf(running()) + "\n\n" + detail);
    connect(addButton(*box_, tr("&Leave Running"), "leaveRunning", QMessageBox::AcceptRole), &QPushButton::clicked,
            this, &ClosingGuard::proceed);
    return box_;
}

void ClosingGuard::proceed()
{
    // Only once the box has gone.
    QMetaObject::invokeMethod(
        this,
        [this] {
            decided_ = true;
            close_();
            decided_ = !window_.isVisible();
        },
        Qt::QueuedConnection);
}

} // namespace loadline::ui

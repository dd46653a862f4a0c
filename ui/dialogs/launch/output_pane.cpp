#include "ui/dialogs/launch/output_pane.h"

#include "ui/dialogs/launch/job_page.h"
#include "ui/dialogs/launch/launched_job.h"
#include "ui/theme/text.h"

#include <QTabBar>
#include <QToolButton>

namespace loadline::ui {
namespace {

QToolButton* flatButton(const QString& text, const char* name, const QString& purpose)
{
    auto* button = new QToolButton;
    button->setText(text);
    button->setObjectName(name);
    button->setToolTip(purpose);
    button->setAccessibleName(purpose);
    button->setAutoRaise(true);
    return button;
}

} // namespace

OutputPane::OutputPane()
{
    setAccessibleName(tr("Launched commands"));
    setDocumentMode(true);
    QToolButton* hide = flatButton(tr("Hide"), "hideOutput", tr("Hide the output (F7)"));
    setCornerWidget(hide);
    connect(hide, &QToolButton::clicked, this, &OutputPane::hideRequested);
}

void OutputPane::add(LaunchedJob& job, const LaunchedJob* replaced)
{
    auto* page = new JobPage(job);
    const int place = static_cast<int>(jobs().indexOf(replaced));
    auto* old = static_cast<JobPage*>(widget(place));
    setCurrentIndex(insertTab(place, page, QString()));
    setTabToolTip(currentIndex(), plainToolTip(job.request().command));
    if (old != nullptr) {
        discard(*old);
    }
    connect(page, &JobPage::againRequested, this, [this, &job] { emit againRequested(&job); });
    connect(&job, &LaunchedJob::changed, page, [this, page] { describe(*page); });
    describe(*page);
}

QList<LaunchedJob*> OutputPane::jobs() const
{
    QList<LaunchedJob*> all;
    for (int index = 0; index < count(); ++index) {
        all << &static_cast<JobPage*>(widget(index))->job();
    }
    return all;
}

void OutputPane::describe(JobPage& page)
{
    const LaunchedJob& job = page.job();
    const int index = indexOf(&page);
    QString state = tr("running");
    if (!job.runs()) {
        const Ending& ending = *job.ending();
        state = ending.signal.empty() ? tr("status %1").arg(ending.status) : displayText(ending.signal);
        QToolButton* close = flatButton(QStringLiteral("×"), "closeJob", tr("Close this tab; its log stays"));
        tabBar()->setTabButton(index, QTabBar::RightSide, close);
        connect(close, &QToolButton::clicked, &page, [this, &page] { discard(page); });
    }
    setTabText(index, tr("%1 · %2").arg(job.name(), state).replace(u'&', "&&"));
    emit changed();
}

void OutputPane::discard(JobPage& page)
{
    removeTab(indexOf(&page));
    page.deleteLater();
    emit changed();
}

} // namespace loadline::ui

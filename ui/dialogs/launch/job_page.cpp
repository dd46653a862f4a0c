#include "ui/dialogs/launch/job_page.h"

#include "ui/dialogs/launch/launched_job.h"
#include "ui/theme/theme.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/log_view.h"

#include <QBoxLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>

namespace loadline::ui {
namespace {

QPushButton* button(const QString& text, const char* name, const QString& purpose)
{
    auto* made = new QPushButton(text);
    made->setObjectName(name);
    made->setToolTip(purpose);
    return made;
}

} // namespace

JobPage::JobPage(LaunchedJob& job)
    : job_(job),
      state_(plainLabel()),
      path_(new QLineEdit(job.logPath())),
      kill_(button(tr("Kill"), "killJob", tr("End it and its process group at once (SIGKILL)"))),
      stop_(button(tr("Stop"), "stopJob", tr("Ask it and its process group to end (SIGTERM)"))),
      again_(button(tr("Run Again"), "runAgain", tr("Launch the same command, in the same folder and environment"))),
      output_(new LogView(job.logPath()))
{
    job.setParent(this);
    state_->setObjectName("jobState");
    state_->setFont(scaledFont(1, QFont::Bold));
    path_->setObjectName("logPath");
    path_->setAccessibleName(tr("Log file"));
    path_->setToolTip(tr("The file that has all of the output"));
    path_->setReadOnly(true);
    path_->setFrame(false);
    setFocusProxy(output_);

    // Kill appears beside Stop and not in its place, where a double click would hit it.
    auto* line = new QHBoxLayout;
    line->setContentsMargins(8, 3, 6, 3);
    line->setSpacing(8);
    line->addWidget(state_);
    line->addWidget(plainLabel(tr("PID %1").arg(job.pid())));
    line->addWidget(path_, 1);
    line->addWidget(kill_);
    line->addWidget(stop_);
    line->addWidget(again_);
    QVBoxLayout* column = flushColumn(this);
    column->addLayout(line);
    column->addWidget(output_, 1);

    connect(stop_, &QPushButton::clicked, &job, &LaunchedJob::stop);
    connect(kill_, &QPushButton::clicked, &job, &LaunchedJob::kill);
    connect(again_, &QPushButton::clicked, this, &JobPage::againRequested);
    connect(&job, &LaunchedJob::changed, output_, [this] { output_->catchUp(); });
    connect(&job, &LaunchedJob::changed, this, &JobPage::showState);
    showState();
}

void JobPage::showState()
{
    const Theme theme = Theme::current();
    const auto& ending = job_.ending();
    state_->setText(job_.stateText());
    setColor(*state_, QPalette::WindowText, !ending ? theme.text : ending->status == 0 ? goodColor() : theme.warning);
    setColor(*path_, QPalette::Base, Qt::transparent);
    setColor(*path_, QPalette::Text, theme.dimText);
    kill_->setVisible(job_.stopping());
    stop_->setEnabled(job_.runs() && !job_.stopping());
    again_->setEnabled(ending.has_value() && !job_.runs());
    if (!job_.runs()) {
        output_->setPlaceholderText(tr("It wrote no output."));
    }
}

void JobPage::changeEvent(QEvent* event)
{
    if (event->type() == QEvent::PaletteChange) {
        showState();
    }
    QWidget::changeEvent(event);
}

} // namespace loadline::ui

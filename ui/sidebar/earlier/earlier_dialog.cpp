#include "ui/sidebar/earlier/earlier_dialog.h"

#include "ui/sidebar/earlier/limits_editor.h"
#include "ui/sidebar/earlier/recording_list.h"
#include "ui/widgets/closing_guard.h"

#include <QAction>
#include <QBoxLayout>
#include <QDialogButtonBox>
#include <QPushButton>
#include <QScreen>

namespace loadline::ui {

EarlierDialog::EarlierDialog(RecordingLibrary& library, QWidget& window)
    : QDialog(&window), list(new RecordingList(library))
{
    setWindowTitle(tr("Earlier Recordings"));
    addAction(tr("Close"), QKeySequence(tr("Ctrl+W")), this, &QDialog::reject);
    addAction(tr("Quit"), QKeySequence(tr("Ctrl+Q")), this, &ClosingGuard::quit);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    buttons->button(QDialogButtonBox::Close)->setAutoDefault(false);

    auto* column = new QVBoxLayout(this);
    auto* foot = new QHBoxLayout;
    column->addWidget(list, 1);
    column->addSpacing(12);
    column->addLayout(foot);
    foot->addWidget(new LimitsEditor(library), 1);
    foot->addWidget(buttons, 0, Qt::AlignTop);
    const int line = fontMetrics().height();
    resize(QSize(66 * line, 36 * line).boundedTo(screen()->availableSize() * 0.9));
    list->setFocus();

    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(list, &RecordingList::openRequested, this, &QDialog::accept);
    connect(list, &RecordingList::saveFailed, this, &QWidget::show);
}

} // namespace loadline::ui

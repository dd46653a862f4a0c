#include "ui/sidebar/earlier/recording_list.h"

#include "ui/dialogs/export/save_control.h"
#include "ui/settings/preferences.h"
#include "ui/sidebar/earlier/delete_question.h"
#include "ui/sidebar/earlier/recording_library.h"
#include "ui/sidebar/earlier/recording_view.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/progress_strip.h"

#include <QAction>
#include <QBoxLayout>
#include <QCoreApplication>
#include <QKeyEvent>
#include <QLineEdit>
#include <QPushButton>

#include <algorithm>

namespace loadline::ui {
namespace {

/// Polled, since no notice comes of what another machine writes to a network file system.
constexpr std::chrono::seconds refreshPeriod{1};

bool allPinned(const std::vector<KeptRecording>& recordings)
{
    return !recordings.empty() && std::ranges::all_of(recordings, &KeptRecording::pinned);
}

} // namespace

RecordingList::RecordingList(RecordingLibrary& library, QWidget* parent)
    : QWidget(parent),
      library_(library),
      banner_(new Banner),
      filter_(new QLineEdit),
      view_(new RecordingView(library.model()))
{
    filter_->setObjectName("recordingFilter");
    filter_->setAccessibleName(tr("Filter recordings"));
    filter_->setPlaceholderText(tr("Filter by command, date, outcome or host"));
    filter_->setClearButtonEnabled(true);
    filter_->installEventFilter(this);
    setFocusProxy(view_);
    addAction(tr("Filter"), QKeySequence::Find, filter_, [this] {
        filter_->setFocus();
        filter_->selectAll();
    });

    auto* column = new QVBoxLayout(this);
    auto* buttons = new QHBoxLayout;
    column->setContentsMargins({});
    column->addWidget(banner_);
    column->addWidget(filter_);
    column->addWidget(view_, 1);
    column->addLayout(buttons);
    open_ = addCommand(*buttons, tr("&Open"), "openRecording", {}, &RecordingList::open);
    save_ = addCommand(*buttons, tr("&Save As…"), "saveRecording", QKeySequence::Save, &RecordingList::save);
    pin_ = addCommand(*buttons, tr("&Pin"), "pinRecording", tr("Ctrl+P"), &RecordingList::togglePinned);
    delete_ = addCommand(*buttons, tr("&Delete…"), "deleteRecording", Qt::Key_Delete, &RecordingList::confirmDelete);
    delete_->setShortcutContext(Qt::WidgetShortcut);
    auto* progress = new ProgressStrip;
    buttons->addStretch();
    buttons->addWidget(progress);
    saving_ = new SaveControl(*progress, this);
    present();

    connect(&library, &RecordingLibrary::refreshed, this, &RecordingList::present);
    connect(&library, &RecordingLibrary::failed, banner_, [this](const QString& message) {
        if (isVisible()) {
            banner_->post(message);
        }
    });
    connect(saving_, &SaveControl::failed, banner_, &Banner::post);
    connect(saving_, &SaveControl::failed, this, &RecordingList::saveFailed);
    connect(&poll_, &QTimer::timeout, &library, &RecordingLibrary::refresh);
    connect(filter_, &QLineEdit::textChanged, view_, &RecordingView::setFilter);
    connect(filter_, &QLineEdit::textChanged, this, &RecordingList::present);
    connect(view_->selectionModel(), &QItemSelectionModel::selectionChanged, this, &RecordingList::updateActions);
    connect(view_, &RecordingView::selectionActivated, this,
            [this] { (open_->isEnabled() ? open_ : save_)->trigger(); });
    connect(view_, &RecordingView::pinClicked, this, [this](const KeptRecording& recording) {
        if (!isInProgress(recording)) {
            library_.setPinned({recording}, !recording.pinned);
        }
    });
}

QAction* RecordingList::addCommand(QBoxLayout& row, const QString& text, const char* name, const QKeySequence& key,
                                   void (RecordingList::*run)())
{
    QAction* action = view_->addAction(text, key, this, run);
    action->setObjectName(name);
    auto* button = new QPushButton(text);
    button->setAutoDefault(false);
    row.addWidget(button);
    connect(button, &QPushButton::clicked, action, &QAction::trigger);
    connect(action, &QAction::changed, button, [action, button] {
        button->setText(action->text());
        button->setEnabled(action->isEnabled());
    });
    return action;
}

void RecordingList::select(const std::function<bool(const KeptRecording&)>& wanted)
{
    filter_->clear();
    view_->select(wanted);
}

std::vector<KeptRecording> RecordingList::selectedFinished() const
{
    std::vector<KeptRecording> recordings = view_->selected();
    std::erase_if(recordings, isInProgress);
    return recordings;
}

void RecordingList::present()
{
    view_->setPlaceholder(placeholder());
    if (!view_->currentIndex().isValid()) {
        view_->select(std::not_fn(isInProgress));
    }
    updateActions();
}

void RecordingList::updateActions()
{
    const std::vector<KeptRecording> selected = view_->selected();
    const std::vector<KeptRecording> finished = selectedFinished();
    open_->setEnabled(std::ranges::any_of(selected, canOpen));
    save_->setEnabled(!selected.empty());
    pin_->setEnabled(!finished.empty());
    pin_->setText(allPinned(finished) ? tr("Un&pin") : tr("&Pin"));
    delete_->setEnabled(!finished.empty());
}

QString RecordingList::placeholder() const
{
    if (!library_.listed()) {
        return tr("Reading the list…");
    }
    if (!library_.listError().isEmpty()) {
        return library_.listError();
    }
    if (!library_.recordings().empty()) {
        return tr("No recording matches the filter.");
    }
    return library_.limits().count == 0
               ? tr("No recordings are kept.")
               : tr("No recordings yet.\nWhen a live window closes, its recording is kept here.");
}

void RecordingList::open()
{
    emit openRequested(library_.filesOf(view_->selected()));
}

void RecordingList::save()
{
    const bool commandLines = Preferences::load().commandLines;
    std::vector<SaveControl::File> files;
    for (const KeptRecording& recording : view_->selected()) {
        files.push_back({recording.start, library_.saver(recording, commandLines), suffixOf(recording)});
    }
    if (files.size() == 1) {
        saving_->askForFile(files.front());
    } else {
        saving_->askForFolder(files);
    }
}

void RecordingList::togglePinned()
{
    const std::vector<KeptRecording> recordings = selectedFinished();
    library_.setPinned(recordings, !allPinned(recordings));
}

void RecordingList::confirmDelete()
{
    const std::vector<KeptRecording> recordings = selectedFinished();
    askToDelete(*this, tr("Delete %1?"), recordings, [this, recordings] { library_.remove(recordings); });
}

void RecordingList::showEvent(QShowEvent* event)
{
    library_.refresh();
    poll_.start(refreshPeriod);
    QWidget::showEvent(event);
}

void RecordingList::hideEvent(QHideEvent* event)
{
    poll_.stop();
    QWidget::hideEvent(event);
}

bool RecordingList::eventFilter(QObject* /*watched*/, QEvent* event)
{
    if (event->type() != QEvent::KeyPress) {
        return false;
    }
    switch (dynamic_cast<QKeyEvent&>(*event).key()) {
    case Qt::Key_Up:
    case Qt::Key_Down:
    case Qt::Key_PageUp:
    case Qt::Key_PageDown:
    case Qt::Key_Return:
    case Qt::Key_Enter:
        QCoreApplication::sendEvent(view_, event);
        return true;
    default:
        return false;
    }
}

} // namespace loadline::ui

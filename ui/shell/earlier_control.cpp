#include "ui/shell/earlier_control.h"

#include "ui/models/recording_text.h"
#include "ui/session/actions.h"
#include "ui/settings/configuration.h"
#include "ui/shell/main_window.h"
#include "ui/sidebar/earlier/earlier_dialog.h"
#include "ui/sidebar/earlier/recording_library.h"
#include "ui/sidebar/earlier/recording_list.h"
#include "ui/widgets/banner.h"

#include <QGuiApplication>
#include <QMenu>
#include <QPointer>
#include <QStatusBar>
#include <QToolButton>

#include <algorithm>

namespace loadline::ui {
namespace {

constexpr auto offeredKey = "kept/offered";
constexpr std::size_t maxInRecentMenu = 5;

/// The interrupted recordings that no window has offered yet. From now on, they count as offered.
std::vector<KeptRecording> takeUnoffered(const std::vector<KeptRecording>& recordings)
{
    Configuration settings;
    const QStringList offered = settings.value(offeredKey).toStringList();
    QStringList starts; // A path changes when a spool becomes a capture.
    std::vector<KeptRecording> fresh;
    for (const KeptRecording& recording : recordings) {
        if (recording.state == KeptRecording::State::Interrupted) {
            starts << QString::number(recording.start.time_since_epoch().count());
            if (!offered.contains(starts.back())) {
                fresh.push_back(recording);
            }
        }
    }
    if (!fresh.empty()) {
        settings.setValue(offeredKey, starts);
    }
    return fresh;
}

} // namespace

EarlierControl::EarlierControl(RecordingLibrary& library, MainWindow& window)
    : QObject(&window), library_(library), window_(window)
{
    auto* show = makeAction(*this, "earlierRecordings", tr("Earlier Recordin&gs…"), tr("Ctrl+Shift+O"));
    window.addOpenAction(show);
    connect(show, &QAction::triggered, this, [this] { showDialog(); });
    connect(&window.recentMenu(), &QMenu::aboutToShow, this, &EarlierControl::addToRecentMenu);
    // Coming back to the program is when another one's window may have closed.
    connect(qGuiApp, &QGuiApplication::applicationStateChanged, this, [this](Qt::ApplicationState state) {
        if (state == Qt::ApplicationActive) {
            library_.refresh();
        }
    });
    if (!window.session().live()) {
        return;
    }
    summary_ = new QToolButton;
    summary_->setObjectName("earlierSummary");
    summary_->setAutoRaise(true);
    summary_->setFocusPolicy(Qt::NoFocus);
    summary_->setFixedHeight(window.statusBar()->fontMetrics().height() + 4); // Taller, it would grow the status bar.
    window.statusBar()->addPermanentWidget(summary_);
    summarise();
    connect(summary_, &QToolButton::clicked, show, &QAction::trigger);
    connect(&library, &RecordingLibrary::refreshed, this, &EarlierControl::summarise);
    connect(&library, &RecordingLibrary::refreshed, this, &EarlierControl::offerInterrupted);
}

EarlierDialog& EarlierControl::showDialog()
{
    if (dialog_ == nullptr) {
        dialog_ = new EarlierDialog(library_, window_);
        connect(dialog_->list, &RecordingList::openRequested, this, &EarlierControl::openRequested);
    }
    dialog_->show();
    dialog_->raise();
    dialog_->activateWindow();
    return *dialog_;
}

void EarlierControl::addToRecentMenu()
{
    QMenu& menu = window_.recentMenu();
    std::size_t count = 0;
    for (const KeptRecording& recording : library_.recordings()) {
        if (count == maxInRecentMenu || isInProgress(recording) || !canOpen(recording)) {
            continue;
        }
        if (count++ == 0) {
            menu.addSection(tr("Earlier recordings"));
        }
        menu.addAction(recordingTitle(recording).replace(u'&', "&&"), this,
                       [this, recording] { emit openRequested(library_.filesOf({recording})); });
    }
}

void EarlierControl::summarise()
{
    if (library_.limits().count == 0) {
        summary_->setText(tr("Recordings are not kept"));
        summary_->setToolTip(tr("Closing the window deletes this recording. Click to change that (Ctrl+Shift+O)"));
        return;
    }
    const auto count = std::ranges::count_if(library_.recordings(), std::not_fn(isInProgress));
    summary_->setText(count == 0 ? tr("Earlier recordings") : tr("Earlier recordings: %1").arg(count));
    summary_->setToolTip(tr("This recording joins them when the window closes (Ctrl+Shift+O)"));
}

void EarlierControl::offerInterrupted()
{
    if (!library_.tidied() || std::exchange(offered_, true)) {
        return;
    }
    const std::vector<KeptRecording> interrupted = takeUnoffered(library_.recordings());
    if (interrupted.empty()) {
        return;
    }
    const KeptRecording& newest = interrupted.front();
    const QString text =
        interrupted.size() == 1
            ? tr("A recording was interrupted, and is kept as far as it came: %1 (%2).")
                  .arg(recordingTitle(newest), lengthText(newest))
            : tr("%1 recordings were interrupted, and are kept as far as they came.").arg(interrupted.size());
    const auto row = std::make_shared<QPointer<QObject>>();
    const auto dismiss = [row] { (*row)->deleteLater(); };
    const auto showInList = [this, dismiss, start = newest.start] {
        showDialog().list->select([start](const KeptRecording& recording) { return recording.start == start; });
        dismiss();
    };
    *row = window_.banner().offer(text, {{tr("Show in Earlier Recordings"), showInList}, {tr("Dismiss"), dismiss}});
    connect(&library_, &RecordingLibrary::refreshed, *row, [this, dismiss] {
        if (std::ranges::count(library_.recordings(), KeptRecording::State::Interrupted, &KeptRecording::state) == 0) {
            dismiss();
        }
    });
}

} // namespace loadline::ui

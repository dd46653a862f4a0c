#include "ui/dialogs/opening.h"

#include "core/model/error.h"
#include "ui/widgets/closing_guard.h"
#include "ui/widgets/labels.h"

#include <QAction>
#include <QEventLoop>
#include <QLabel>

namespace loadline::ui {
namespace {

constexpr int quickEnoughMilliseconds = 400;

} // namespace

Opening::Opening(const std::vector<RecordingFile>& files, const std::string& columns, QObject* parent)
    : QObject(parent), job_([this, files, columns](const std::stop_token& stop, const Job::Progress& progress) {
          stored_ = openStoredRecordings(files, {columns, stop, progress});
          return !stop.stop_requested();
      })
{
    progress_.setWindowTitle(tr("Opening"));
    progress_.setLabel(plainLabel(files.size() == 1 ? tr("Reading %1…").arg(files.front().title)
                                                    : tr("Reading %1 files…").arg(files.size())));
    progress_.setMinimumWidth(50 * progress_.fontMetrics().averageCharWidth());
    progress_.setAutoReset(false);
    progress_.setMinimumDuration(quickEnoughMilliseconds);
    progress_.setValue(0);
    progress_.addAction(tr("Quit"), QKeySequence(tr("Ctrl+Q")), this, &ClosingGuard::quit);

    connect(&progress_, &QProgressDialog::canceled, &job_, &Job::cancel);
    connect(&progress_, &QProgressDialog::rejected, &job_, &Job::cancel);
    connect(&job_, &Job::progressed, &progress_, &QProgressDialog::setValue);
    connect(&job_, &Job::succeeded, this, [this] { emit hostsOpened(stored_); });
    connect(&job_, &Job::failed, this, &Opening::failed);
    connect(&job_, &Job::ended, this, &Opening::ended);
}

Opening::~Opening()
{
    job_.cancel();
}

std::vector<StoredRecording> Opening::awaitHosts(const QStringList& paths, const std::string& columns)
{
    std::vector<StoredRecording> result;
    std::optional<std::string> problem;
    QEventLoop loop;
    const Opening opening(filesAt(paths), columns);
    connect(&opening, &Opening::hostsOpened, &loop, [&](const std::vector<StoredRecording>& hosts) { result = hosts; });
    connect(&opening, &Opening::failed, &loop, [&](const std::exception& error) { problem = error.what(); });
    connect(&opening, &Opening::ended, &loop, &QEventLoop::quit);
    loop.exec();
    if (problem) {
        throw Failure(*problem);
    }
    return result;
}

} // namespace loadline::ui

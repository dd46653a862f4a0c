#include "ui/workspace/save_control.h"

#include "core/platform/log.h"
#include "ui/panels/progress_strip.h"
#include "ui/theme/text.h"
#include "ui/workspace/preferences.h"

#include <QDateTime>
#include <QFileDialog>

namespace loadline::ui {
namespace {

QString suggestedName(WallTime time, const QString& suffix = {})
{
    const auto start = std::chrono::floor<std::chrono::seconds>(time).time_since_epoch();
    return QStringLiteral("loadline-%1%2.loadline")
        .arg(QDateTime::fromSecsSinceEpoch(start.count()).toString("yyyy-MM-dd-HHmmss"), suffix);
}

} // namespace

SaveControl::SaveControl(ProgressStrip& strip, QObject* parent)
    : QObject(parent), strip_(strip), folder_(QDir::currentPath())
{
}

void SaveControl::askForFile(const Recording& recording, const Feed::Saver& saver, const std::function<void()>& onSaved)
{
    if (const QFileDialog* dialog = ask(tr("Save Capture"), suggestedName(recording.start))) {
        connect(dialog, &QFileDialog::fileSelected, this,
                [this, saver, onSaved](const QString& path) { save(Job::writingFile(path, saver), {path}, onSaved); });
    }
}

void SaveControl::askForFiles(WallTime start, const std::vector<HostFile>& hosts, const std::function<void()>& onSaved)
{
    const QString title = tr("Save a Capture of Each Host (%h stands for its name)");
    if (const QFileDialog* dialog = ask(title, suggestedName(start, QStringLiteral("-%h")))) {
        connect(dialog, &QFileDialog::fileSelected, this, [this, hosts, onSaved](const QString& pattern) {
            save(writingHostFiles(pattern, hosts), pathsForHosts(pattern, hosts), onSaved);
        });
    }
}

QFileDialog* SaveControl::ask(const QString& title, const QString& name)
{
    if (job_) {
        emit failed(tr("A capture is still being saved. Wait for it, or cancel it in the status bar."));
        return nullptr;
    }
    auto* dialog = new QFileDialog(strip_.window(), title, folder_, tr("Captures (*.loadline);;All files (*)"));
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setDefaultSuffix("loadline");
    dialog->selectFile(name);
    dialog->open();
    return dialog;
}

void SaveControl::save(Job::Work work, const QStringList& paths, const std::function<void()>& onSaved)
{
    folder_ = QFileInfo(paths.front()).absolutePath();
    strip_.begin(tr("Saving…"));
    job_ = new Job(std::move(work), this);
    connect(&strip_, &ProgressStrip::cancelRequested, job_, &Job::cancel);
    connect(job_, &Job::progressed, &strip_, &ProgressStrip::setPercent);
    connect(job_, &Job::cancelled, this, [this] { strip_.end(tr("Nothing was saved")); });
    connect(job_, &Job::failed, this, [this](const std::exception& error) {
        log::fault(error.what());
        strip_.end();
        emit failed(tr("Nothing was saved. %1").arg(sentence(error.what())));
    });
    connect(job_, &Job::succeeded, this, [this, paths, onSaved] {
        const QString name = displayText(QFileInfo(paths.front()).fileName().toStdString());
        if (paths.size() == 1) {
            strip_.end(tr("Saved %1").arg(name));
            addRecentFile(paths.front());
        } else {
            strip_.end(tr("Saved %1 and %2 more").arg(name, QString::number(paths.size() - 1)));
        }
        if (onSaved) {
            onSaved();
        }
    });
    connect(job_, &Job::ended, this, [this] { std::exchange(job_, nullptr)->deleteLater(); });
}

} // namespace loadline::ui

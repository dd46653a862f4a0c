#include "ui/dialogs/export/save_control.h"

#include "core/model/units.h"
#include "core/platform/system/log.h"
#include "ui/session/host.h"
#include "ui/session/session.h"
#include "ui/settings/preferences.h"
#include "ui/theme/text.h"
#include "ui/widgets/progress_strip.h"

#include <QFileDialog>
#include <QMessageBox>
#include <QPushButton>

namespace loadline::ui {
namespace {

QString suggestedName(WallTime time)
{
    return "loadline-" + dateText(time, u"yyyy-MM-dd-HHmmss");
}

} // namespace

SaveControl::SaveControl(ProgressStrip& strip, QObject* parent)
    : QObject(parent), strip_(strip), folder_(QDir::currentPath())
{
}

void SaveControl::askForFile(const File& file)
{
    if (const QFileDialog* dialog = askForName(tr("Save Capture"), suggestedName(file.start), file.suffix)) {
        connect(dialog, &QFileDialog::fileSelected, this,
                [this, file](const QString& path) { save(Job::writingFile(path, file.write), {path}); });
    }
}

void SaveControl::askForFolder(const std::vector<File>& files)
{
    QFileDialog* dialog = makeDialog(tr("Save %1 Recordings in a Folder").arg(files.size()));
    if (dialog == nullptr) {
        return;
    }
    dialog->setFileMode(QFileDialog::Directory);
    dialog->setOption(QFileDialog::ShowDirsOnly);
    connect(dialog, &QFileDialog::fileSelected, this, [this, files](const QString& folder) {
        QStringList paths;
        std::vector<Job::Writer> writers;
        for (const File& file : files) {
            const QString stem = QDir(folder).filePath(suggestedName(file.start));
            QString path = stem + u'.' + file.suffix;
            for (int number = 2; paths.contains(path); ++number) { // The hosts of one window have one start.
                path = stem + u'-' + QString::number(number) + u'.' + file.suffix;
            }
            paths << path;
            writers.push_back(file.write);
        }
        save(writingNewFiles(paths, writers), paths);
    });
    dialog->open();
}

bool SaveControl::askAboutUnwritten(const Session& session, const std::function<void()>& close)
{
    std::uint64_t bytes = 0;
    for (const Host* host : session.hosts()) {
        bytes += host->storage().value_or(Feed::Storage{}).held;
    }
    if (bytes == 0) {
        return false;
    }
    auto* box = new QMessageBox(QMessageBox::Warning, tr("Recording Not Written"),
                                tr("The end of this recording (%1) is only in memory, because its disk "
                                   "is full or does not respond.\n\nIf the window closes now, that "
                                   "part may be lost.")
                                    .arg(displayText(formatValue(static_cast<double>(bytes), Unit::Bytes))),
                                QMessageBox::Cancel, strip_.window());
    box->setAttribute(Qt::WA_DeleteOnClose);
    QPushButton* saveButton = box->addButton(tr("&Save Elsewhere…"), QMessageBox::AcceptRole);
    QPushButton* closeButton = box->addButton(tr("Close &Anyway"), QMessageBox::DestructiveRole);
    // Only once the box has gone.
    connect(saveButton, &QPushButton::clicked, this, [this, &session] { askForFiles(session); }, Qt::QueuedConnection);
    connect(closeButton, &QPushButton::clicked, this, close, Qt::QueuedConnection);
    box->setDefaultButton(saveButton);
    box->open();
    return true;
}

void SaveControl::askForFiles(const Session& session)
{
    const WallTime start = session.current().feed().recording().start;
    const bool commandLines = Preferences::load().commandLines;
    std::vector<HostFile> hosts;
    for (const Host* host : session.recordedHosts()) {
        hosts.push_back({host->name(), host->feed().saver(commandLines)});
    }
    if (hosts.size() == 1) {
        askForFile({start, hosts.front().write});
        return;
    }
    const QString title = tr("Save a Capture of Each Host (%h stands for its name)");
    if (const QFileDialog* dialog = askForName(title, suggestedName(start) + "-%h", "loadline")) {
        connect(dialog, &QFileDialog::fileSelected, this, [this, hosts](const QString& pattern) {
            save(writingHostFiles(pattern, hosts), pathsForHosts(pattern, hosts));
        });
    }
}

QFileDialog* SaveControl::makeDialog(const QString& title)
{
    if (job_) {
        emit failed(tr("A capture is still being saved. Wait for it, or cancel it at the foot of the window."));
        return nullptr;
    }
    auto* dialog = new QFileDialog(strip_.window(), title, folder_);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    return dialog;
}

QFileDialog* SaveControl::askForName(const QString& title, const QString& name, const QString& suffix)
{
    QFileDialog* dialog = makeDialog(title);
    if (dialog != nullptr) {
        dialog->setNameFilter(tr("Recordings (*.%1);;All files (*)").arg(suffix));
        dialog->setAcceptMode(QFileDialog::AcceptSave);
        dialog->setDefaultSuffix(suffix);
        dialog->selectFile(name + u'.' + suffix);
        dialog->open();
    }
    return dialog;
}

void SaveControl::save(Job::Work work, const QStringList& paths)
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
    connect(job_, &Job::succeeded, this, [this, paths] {
        const QString name = displayText(QFileInfo(paths.front()).fileName().toStdString());
        if (paths.size() == 1) {
            strip_.end(tr("Saved %1").arg(name));
            if (!name.endsWith(".json")) { // A trace does not open here.
                addRecentFile(paths.front());
            }
        } else {
            strip_.end(tr("Saved %1 and %2 more").arg(name, QString::number(paths.size() - 1)));
        }
        emit saved();
    });
    connect(job_, &Job::ended, this, [this] { std::exchange(job_, nullptr)->deleteLater(); });
}

} // namespace loadline::ui

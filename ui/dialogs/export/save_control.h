#pragma once

#include "ui/dialogs/export/host_files.h"
#include "ui/feeds/feed.h"

#include <QPointer>

class QFileDialog;

namespace loadline::ui {

class ProgressStrip;
class Session;

/// Takes the user through Save Capture: asks for the file, then writes it off the GUI thread, complete or not at all.
/// Its destructor waits for a save that is under way.
class SaveControl final : public QObject {
    Q_OBJECT

public:
    /// Progress and results appear in `strip`, and the dialog over its window.
    SaveControl(ProgressStrip& strip, QObject* parent);

    /// One recording to save.
    struct File {
        WallTime start; ///< For its name.
        Feed::Saver write;
        QString suffix = QStringLiteral("loadline");
    };

    void askForFile(const File& file);
    /// Each gets a name from its start.
    void askForFolder(const std::vector<File>& files);
    /// One capture for each host, under one name in which `%h` stands for the host if there are several.
    void askForFiles(const Session& session);
    /// A ClosingGuard::Question, for a recording whose end has not reached its disk.
    bool askAboutUnwritten(const Session& session, const std::function<void()>& close);

signals:
    /// The files are complete.
    void saved();
    void failed(const QString& message);

private:
    /// Null while a capture is being saved.
    QFileDialog* makeDialog(const QString& title);
    QFileDialog* askForName(const QString& title, const QString& name, const QString& suffix);
    void save(Job::Work work, const QStringList& paths);

    ProgressStrip& strip_;
    QPointer<Job> job_;
    QString folder_;
};

} // namespace loadline::ui

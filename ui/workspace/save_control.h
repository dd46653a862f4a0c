#pragma once

#include "ui/feeds/feed.h"
#include "ui/hosts/host_files.h"

#include <QPointer>

class QFileDialog;

namespace loadline::ui {

class ProgressStrip;

/// Takes the user through Save Capture: asks for the file, then writes it off the GUI thread, complete or not at all.
/// Its destructor waits for a save that is under way.
class SaveControl final : public QObject {
    Q_OBJECT

public:
    /// Progress and results appear in `strip`, and the dialog over its window.
    SaveControl(ProgressStrip& strip, QObject* parent);

    /// `onSaved` is called once the file is complete, and may be empty.
    void askForFile(const Recording& recording, const Feed::Saver& saver, const std::function<void()>& onSaved);
    /// One capture for each host, under one name in which `%h` stands for the host.
    void askForFiles(WallTime start, const std::vector<HostFile>& hosts, const std::function<void()>& onSaved);

signals:
    void failed(const QString& message);

private:
    /// Null while a capture is being saved.
    QFileDialog* ask(const QString& title, const QString& name);
    void save(Job::Work work, const QStringList& paths, const std::function<void()>& onSaved);

    ProgressStrip& strip_;
    QPointer<Job> job_;
    QString folder_;
};

} // namespace loadline::ui

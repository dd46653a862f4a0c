#pragma once

#include "ui/feeds/stored_recording.h"
#include "ui/widgets/job.h"

#include <QProgressDialog>

namespace loadline::ui {

/// Gets files ready to be shown, off the GUI thread. If that takes a while, a small window shows the progress and
/// can cancel it, as the destructor does.
class Opening final : public QObject {
    Q_OBJECT

public:
    Opening(const std::vector<RecordingFile>& files, const std::string& columns, QObject* parent = nullptr);
    ~Opening() override;

    /// For a program that has no window yet. Empty if the user cancels; throws Failure.
    static std::vector<StoredRecording> awaitHosts(const QStringList& paths, const std::string& columns);

signals:
    /// One for each host, all with the same start.
    void hostsOpened(const std::vector<loadline::ui::StoredRecording>& hosts);
    void failed(const std::exception& error);
    /// Last of all, however it went.
    void ended();

private:
    std::vector<StoredRecording> stored_;
    QProgressDialog progress_;
    Job job_;
};

} // namespace loadline::ui

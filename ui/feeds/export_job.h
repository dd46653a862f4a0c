#pragma once

#include "core/formats/export.h"
#include "ui/widgets/job.h"

namespace loadline::ui {

/// Writes a file off the GUI thread. It appears complete or not at all. Destruction waits for an export under way.
class ExportJob final : public QObject {
    Q_OBJECT

public:
    using Progress = Job::Progress;
    using Work = std::function<ExportResult(ByteSink&, const std::stop_token&, const Progress&)>;

    static Work writing(OpenFrames open, ExportOptions options);
    /// All hosts into one file.
    static Work writing(std::vector<OpenFrames> hosts, ExportOptions options);
    static Work writing(QByteArray bytes);

    explicit ExportJob(QObject* parent = nullptr);

    /// Replaces a file at `path`. One export at a time: each ends with `ended`.
    void start(Work work, const QString& path);
    /// For `work` that writes its files itself, and fills in `result`. `name` is what succeeded() calls them.
    void start(Job::Work work, const std::shared_ptr<const ExportResult>& result, const QString& name);
    void cancel();

signals:
    void progressed(int percent);
    void succeeded(const QString& path, qulonglong values);
    /// A failure, or what a finished export had to skip.
    void warning(const QString& message);
    void ended();

private:
    void announce(const QString& path, const ExportResult& result);

    Job* job_ = nullptr;
};

} // namespace loadline::ui

#include "ui/feeds/export_job.h"

#include "core/platform/system/log.h"
#include "ui/theme/text.h"

#include <utility>

namespace loadline::ui {

ExportJob::Work ExportJob::writing(OpenFrames open, ExportOptions options)
{
    return [open = std::move(open), options = std::move(options)](ByteSink& output, const std::stop_token& stop,
                                                                  const Progress& progress) {
        return exportRecording(open, output, options, stop, progress);
    };
}

ExportJob::Work ExportJob::writing(std::vector<OpenFrames> hosts, ExportOptions options)
{
    return [hosts = std::move(hosts), options = std::move(options)](ByteSink& output, const std::stop_token& stop,
                                                                    const Progress& progress) {
        return exportHosts(hosts, output, options, stop, progress);
    };
}

ExportJob::Work ExportJob::writing(QByteArray bytes)
{
    return [bytes = std::move(bytes)](ByteSink& output, const std::stop_token& stop, const Progress& /*progress*/) {
        output.write({bytes.constData(), static_cast<std::size_t>(bytes.size())});
        return ExportResult{.complete = !stop.stop_requested()};
    };
}

ExportJob::ExportJob(QObject* parent) : QObject(parent) {}

void ExportJob::start(Work work, const QString& path)
{
    const auto result = std::make_shared<ExportResult>();
    const auto write = [work = std::move(work), result](ByteSink& file, const std::stop_token& stop,
                                                        const Progress& progress) {
        *result = work(file, stop, progress);
        return result->complete;
    };
    start(Job::writingFile(path, write), result, path);
}

void ExportJob::start(Job::Work work, const std::shared_ptr<const ExportResult>& result, const QString& name)
{
    job_ = new Job(std::move(work), this);
    connect(job_, &Job::progressed, this, &ExportJob::progressed);
    connect(job_, &Job::succeeded, this, [this, name, result] { announce(name, *result); });
    connect(job_, &Job::failed, this, [this](const std::exception& error) {
        log::fault(error.what());
        emit warning(tr("Nothing was exported. %1").arg(sentence(error.what())));
    });
    connect(job_, &Job::ended, this, [this] {
        std::exchange(job_, nullptr)->deleteLater();
        emit ended();
    });
}

void ExportJob::cancel()
{
    if (job_ != nullptr) {
        job_->cancel();
    }
}

void ExportJob::announce(const QString& path, const ExportResult& result)
{
    emit succeeded(path, result.values);
    if (!result.warnings.empty()) {
        QString message = tr("About the exported recording: %1").arg(sentence(result.warnings.front()));
        if (result.warnings.size() > 1) {
            message += u' ' + tr("(%1 more like this.)").arg(result.warnings.size() - 1);
        }
        emit warning(message);
    }
}

} // namespace loadline::ui

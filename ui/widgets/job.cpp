#include "ui/widgets/job.h"

#include "core/platform/files/output_file.h"

#include <QFile>
#include <QThread>

#include <utility>

namespace loadline::ui {

Job::Work Job::writingFile(const QString& path, const Writer& write)
{
    return [path, write](const std::stop_token& stop, const Progress& progress) {
        OutputFile file(QFile::encodeName(path).toStdString(), OutputFile::Mode::WhenComplete, /*force=*/true);
        const bool complete = write(file, stop, progress) && !stop.stop_requested();
        if (complete) {
            file.finish();
        }
        return complete;
    };
}

Job::Job(Work work, QObject* parent)
    : QObject(parent), worker_(QThread::create([this, work = std::move(work)] { run(work); }))
{
    connect(worker_.get(), &QThread::finished, this, &Job::conclude);
    worker_->start();
}

Job::~Job()
{
    worker_->wait();
}

void Job::run(const Work& work)
{
    int reported = 0;
    const Progress progress = [&](double share) {
        if (const int percent = static_cast<int>(share * 100); std::exchange(reported, percent) != percent) {
            QMetaObject::invokeMethod(this, [this, percent] { emit progressed(percent); }, Qt::QueuedConnection);
        }
    };
    try {
        done_ = work(stop_.get_token(), progress);
    } catch (const std::exception& error) {
        if (!stop_.stop_requested()) {
            error_ = std::current_exception();
        }
    }
}

void Job::conclude()
{
    worker_->wait();
    if (error_) {
        try {
            std::rethrow_exception(error_);
        } catch (const std::exception& error) {
            emit failed(error);
        }
    } else if (done_) {
        emit succeeded();
    } else {
        emit cancelled();
    }
    emit ended();
}

} // namespace loadline::ui

#include "ui/widgets/job_runner.h"

#include <utility>

namespace loadline::ui {

void JobRunner::Context::deliver(std::function<void()> result) const
{
    const auto unlessStale = [token = stop, result = std::move(result)] {
        if (!token.stop_requested()) {
            result();
        }
    };
    QMetaObject::invokeMethod(&runner, unlessStale, Qt::QueuedConnection);
}

JobRunner::JobRunner(const char* threadName)
{
    pool_.setMaxThreadCount(1);
    pool_.setObjectName(threadName);
}

JobRunner::~JobRunner()
{
    stop_.request_stop();
    pool_.waitForDone();
}

void JobRunner::replace(Work work)
{
    cancel();
    enqueue(std::move(work));
}

void JobRunner::enqueue(Work work)
{
    pool_.start([this, work = std::move(work), job = Context{*this, stop_.get_token()}] {
        try {
            if (!job.stop.stop_requested()) {
                work(job);
            }
        } catch (const std::exception& error) {
            job.deliver([this, cause = std::string(error.what())] { emit failed(cause); });
        }
    });
}

void JobRunner::cancel()
{
    std::exchange(stop_, {}).request_stop();
}

} // namespace loadline::ui

#pragma once

#include <QThreadPool>

#include <functional>
#include <stop_token>
#include <string>

namespace loadline::ui {

/// Runs jobs in order on a background thread, and drops the results of those that have been cancelled.
class JobRunner final : public QObject {
    Q_OBJECT

public:
    /// What a job has of its runner.
    struct Context {
        JobRunner& runner;
        std::stop_token stop;

        /// Calls `result` on the runner's own thread, unless the job is cancelled by then.
        void deliver(std::function<void()> result) const;
    };
    using Work = std::function<void(const Context&)>;

    explicit JobRunner(const char* threadName);
    /// Cancels, and waits for the job that runs. Declare the runner after whatever its jobs use.
    ~JobRunner() override;

    /// Cancels the earlier jobs.
    void replace(Work work);
    void enqueue(Work work);
    void cancel();

signals:
    /// A job that was not cancelled threw an exception with this message.
    void failed(const std::string& cause);

private:
    std::stop_source stop_;
    QThreadPool pool_;
};

} // namespace loadline::ui

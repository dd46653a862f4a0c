#pragma once

#include <QObject>

#include <exception>
#include <functional>
#include <stop_token>

class QThread;

namespace loadline {
class ByteSink;
}

namespace loadline::ui {

/// One long piece of work, off the GUI thread. It ends with one of `succeeded`, `failed` and `cancelled`, then `ended`.
class Job final : public QObject {
    Q_OBJECT

public:
    using Progress = std::function<void(double)>; ///< From 0 to 1.
    /// Returns false if it was stopped before it was done.
    using Work = std::function<bool(const std::stop_token&, const Progress&)>;
    using Writer = std::function<bool(ByteSink&, const std::stop_token&, const Progress&)>;

    /// Replaces the file at `path`, which appears complete or not at all.
    static Work writingFile(const QString& path, const Writer& write);

    /// Starts at once. Signals come only from the event loop.
    explicit Job(Work work, QObject* parent = nullptr);
    /// Waits for the work; cancel() first if it is no longer wanted.
    ~Job() override;

    void cancel() { stop_.request_stop(); }

signals:
    void progressed(int percent);
    void succeeded();
    void failed(const std::exception& error);
    void cancelled();
    void ended();

private:
    void run(const Work& work);
    void conclude();

    std::stop_source stop_;
    bool done_ = false;
    std::exception_ptr error_;
    std::unique_ptr<QThread> worker_;
};

} // namespace loadline::ui

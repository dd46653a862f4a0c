#pragma once

#include "core/history/snapshot.h"
#include "ui/feeds/feed.h"
#include "ui/widgets/job_runner.h"

#include <QDeadlineTimer>
#include <QTimer>

#include <functional>
#include <stop_token>

namespace loadline::ui {

/// Keeps a page's analysis up to date: off the GUI thread, only while the page is shown, and seldom while the
/// recording grows. Only the newest question is answered.
class Refresher final : public QObject {
    Q_OBJECT

public:
    struct Question {
        SnapshotPtr snapshot; ///< Null if there is nothing to ask for now.
        TimeRange range;
        std::vector<SnapshotPtr> hosts;    ///< For a question about all of them, in their order.
        std::vector<Feed::Replay> replays; ///< One for each of `hosts`.

        bool operator==(const Question& other) const
        {
            return snapshot == other.snapshot && range == other.range && hosts == other.hosts;
        }
    };
    /// Runs on the GUI thread.
    using Delivery = std::function<void()>;
    /// Runs on another thread.
    using Analysis = std::function<Delivery(const Question&, const std::stop_token&)>;

    Refresher(QWidget& page, std::function<Question()> ask, Analysis analyse);

    /// The question may have changed.
    void update();
    /// The user has changed the question: drops the work under way, and answers as soon as the changes stop.
    void restart();

signals:
    void failed(const QString& cause);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void cancel();
    void start();
    void finish(const Delivery& deliver, std::chrono::milliseconds took);

    const QWidget& page_;
    std::function<Question()> ask_;
    Analysis analyse_;
    Question asked_;
    bool running_ = false;
    QDeadlineTimer rest_;
    QTimer timer_;
    JobRunner runner_{"analysis"};
};

} // namespace loadline::ui

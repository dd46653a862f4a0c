#pragma once

#include "core/history/history.h"
#include "ui/feeds/feed.h"
#include "ui/widgets/job_runner.h"

namespace loadline::ui {

/// Reads original samples back from a recording, off the GUI thread. Only the newest request is answered.
class DetailLoader final : public QObject {
    Q_OBJECT

public:
    DetailLoader();

    /// Reads `range` and a margin around it, for `view`. Does nothing if a request that serves is running or has
    /// failed.
    void load(const Feed::Replay& replay, TimeRange range, TimeRange view);
    void cancel();

signals:
    void loaded(const loadline::DetailPtr& detail);
    /// Not repeated until a load has succeeded.
    void failed(const QString& message);
    void busyChanged(bool busy);

private:
    void finish(const DetailPtr& detail, const QString& error);
    void setBusy(bool busy);

    std::optional<TimeRange> asked_;
    bool busy_ = false;
    bool failing_ = false;
    JobRunner runner_{"detail"};
};

} // namespace loadline::ui

#pragma once

#include "core/analysis/comparison/matching.h"
#include "ui/models/report.h"

#include <QThreadPool>

#include <functional>
#include <stop_token>

namespace loadline::ui {

struct Baseline {
    QString title;
    SnapshotPtr snapshot;
    QStringList warnings;
};

/// How a run stands to its baseline.
struct Compared {
    std::map<SeriesId, std::vector<SeriesId>> counterparts; ///< From the run's series to the baseline's.
    std::vector<SharedMarker> markers;
    ReportPtr report; ///< Null unless it was asked for.
};

/// Reads baselines and compares with them off the GUI thread. Of each kind, only the newest request is answered.
class BaselineWorker final : public QObject {
    Q_OBJECT

public:
    explicit BaselineWorker(QObject* parent);
    ~BaselineWorker() override;

    void read(const QString& path);
    void compare(const SnapshotPtr& baseline, const SnapshotPtr& run, bool withReport);
    void cancel();

signals:
    void baselineRead(const loadline::ui::Baseline& baseline);
    void failed(const QString& cause);
    void compared(const loadline::ui::Compared& result);

private:
    using Delivery = std::function<void()>;

    /// Stops what `source` last started. `work` runs in the pool, and what it returns on this object's thread.
    void start(std::stop_source& source, const std::function<Delivery(const std::stop_token&)>& work);

    std::stop_source reading_;
    std::stop_source comparing_;
    QThreadPool pool_;
};

} // namespace loadline::ui

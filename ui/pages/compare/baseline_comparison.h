#pragma once

#include "core/analysis/comparison/matching.h"
#include "ui/models/report.h"
#include "ui/session/host.h"
#include "ui/widgets/job_runner.h"

#include <QTimer>

namespace loadline::ui {

/// One host's baseline: reads it, keeps comparing the run with it off the GUI thread, and lays it over the host's
/// charts.
class BaselineComparison final : public QObject {
    Q_OBJECT

public:
    struct Run {
        QString title;
        SnapshotPtr snapshot; ///< Null while there is no baseline.
        QStringList warnings;
    };
    struct State {
        Run baseline;
        QString reading; ///< The name of the file that is being read, if any.
        QString error;
        /// Only ever added to, so that a live run disturbs neither the choice nor an open list.
        std::vector<SharedMarker> markers;
        std::optional<std::size_t> alignedAt; ///< One of `markers`; none for the start.
        ReportPtr report = std::make_shared<const Report>();
    };

    explicit BaselineComparison(Host& host);

    const State& state() const { return state_; }
    /// The baseline so far stays until this one has been read.
    void open(const QString& path);
    void remove();
    void alignAt(std::optional<std::size_t> marker);
    /// Whether the report is kept up to date too. That costs more than the charts do.
    void setReporting(bool reporting);

signals:
    void changed();

private:
    struct Result;

    static Result compare(const Snapshot& baseline, const Snapshot& run, bool withReport, const std::stop_token& stop);
    void compareIfDue();
    void take(const Result& result);
    void fail(const std::string& cause);

    Host& host_;
    State state_;
    std::optional<TimeRange> comparedExtent_; ///< None when a comparison is due whatever the run does.
    bool comparing_ = false;
    bool reporting_ = false;
    QTimer poll_; ///< Runs only while there is a baseline.
    JobRunner reader_{"baseline"};
    JobRunner comparer_{"comparison"};
};

} // namespace loadline::ui

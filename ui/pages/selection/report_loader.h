#pragma once

#include "core/analysis/range_statistics.h"
#include "core/history/snapshot.h"
#include "ui/models/report.h"

#include <QThreadPool>

namespace loadline::ui {

/// Makes reports off the GUI thread. Only the newest request is answered.
class ReportLoader final : public QObject {
    Q_OBJECT

public:
    struct Request {
        SnapshotPtr snapshot;
        TimeRange range;
        bool estimate = true; ///< First answer from the snapshot.
        FrameOpener replay;   ///< Then from the original samples, unless this is empty.
    };

    explicit ReportLoader(QObject* parent = nullptr);
    ~ReportLoader() override;

    void load(const Request& request);
    void cancel();

signals:
    void loaded(const loadline::ui::ReportPtr& report, bool exact);
    void failed(const QString& cause);

private:
    void answer(const Request& request, const std::stop_token& stop);

    std::stop_source stop_;
    QThreadPool pool_;
};

} // namespace loadline::ui

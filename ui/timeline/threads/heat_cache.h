#pragma once

#include "ui/models/threads/thread_heat.h"
#include "ui/models/threads/thread_rows.h"
#include "ui/widgets/job_runner.h"

#include <QImage>

namespace loadline::ui {

class TimeAxis;

/// Keeps the strips of the rows that were painted lately, so that moving the cursor or scrolling reads nothing again.
/// A row that adds up many threads is measured in the background, and shows what it had until then.
class HeatCache : public QObject {
    Q_OBJECT

public:
    explicit HeatCache(const TimeAxis& axis) : axis_(axis) {}

    void paint(QPainter& painter, const QRect& strip, const ThreadMapRow::Ptr& row, bool dimmed);
    /// As vectors, and complete however long that takes.
    void paintForPicture(QPainter& painter, const QRect& strip, const ThreadMapRow& row, bool dimmed) const;

signals:
    void measured();

private:
    struct Entry {
        Heat heat;
        std::weak_ptr<const Snapshot> snapshot;
        std::weak_ptr<const ThreadMapRow> row;
        std::pair<TimeRange, int> measuredFor;
        bool busy = false;
        QImage image;
        std::tuple<TimeRange, QRgb, bool> paintedFor;
        std::uint64_t lastUse = 0;
    };

    void refresh(Entry& entry, const ThreadMapRow::Ptr& row);

    const TimeAxis& axis_;
    std::map<ThreadMapRow::Key, Entry> entries_;
    std::uint64_t uses_ = 0;
    JobRunner runner_{"heat"};
};

} // namespace loadline::ui

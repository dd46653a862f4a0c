#pragma once

#include "ui/session/time_axis.h"

namespace loadline::ui {

/// How busy a host is, in brief: the mean utilization of its GPUs or, if it has none, that of its CPUs.
class HostLoad {
public:
    struct Column {
        std::optional<double> percent;
        bool gap = false;
    };

    void findSeries(const std::shared_ptr<const Directory>& directory);

    Subsystem subsystem() const { return gpus_.empty() ? Subsystem::Cpu : Subsystem::Gpu; }
    /// One for each pixel of `scale`.
    std::vector<Column> columns(const Snapshot& snapshot, const TimeScale& scale) const;
    /// "GPU 87 % · CPU 12 %", less what the host does not record.
    QString figures(const Snapshot& snapshot, Nanoseconds instant) const;

private:
    std::shared_ptr<const Directory> directory_;
    std::vector<SeriesId> gpus_;
    std::vector<SeriesId> cpu_;
};

} // namespace loadline::ui

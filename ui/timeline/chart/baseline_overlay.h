#pragma once

#include "ui/session/host.h"
#include "ui/timeline/chart/legend.h"
#include "ui/timeline/chart/trace.h"

namespace loadline::ui {

/// A second run, laid over the charts of a time axis.
class BaselineOverlay final : public QObject {
    Q_OBJECT

public:
    BaselineOverlay(const TimeAxis& axis, QObject* parent);

    void show(const Host::Baseline& baseline);

    /// Whether the baseline has this line too. Limits are left out, since they would pass for the run's own.
    bool covers(const Line& line) const;
    std::size_t linesCovered(const TrackPlan& plan) const;

    // For a line that it covers.
    /// Bare lines, one for each stretch in which it was recorded. A layer goes on `stack`, which it makes if need be.
    std::vector<Trace> tracesOf(const Line& line, std::optional<TraceStack>& stack) const;
    LegendRow legendRowOf(const Line& line, const QColor& color) const;

    /// For the counterpart of a line that has `color`.
    static QPen penOf(const QColor& color);

signals:
    void changed();

private:
    const TimeAxis& axis_;
    Host::Baseline baseline_;
};

} // namespace loadline::ui

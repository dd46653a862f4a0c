#pragma once

#include "core/model/time.h"

#include <QTimer>

#include <optional>

namespace loadline::ui {

class ProcessView;
class TimeAxis;

/// Makes the picker show the timeline's instant. Its figures follow the pointer, and its order the pin, or the end of
/// a view that is not live. Both do so from timers, so that moving the cursor costs next to nothing.
class ProcessCursor final : public QObject {
    Q_OBJECT

public:
    ProcessCursor(const TimeAxis& axis, ProcessView& view);

    void schedule();
    /// Leaves the view's processes showing the present, before it gets others.
    void release();
    /// Says which past instant is shown. There must be one.
    QString description() const;

private:
    /// None unless `time` is before the newest frame.
    std::optional<Nanoseconds> ifPast(Nanoseconds time) const;
    void show();
    void rank();

    const TimeAxis& axis_;
    ProcessView& view_;
    QTimer showing_;
    QTimer ranking_;
    std::optional<Nanoseconds> rankAt_;
};

} // namespace loadline::ui

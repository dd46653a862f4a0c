#pragma once

#include "core/model/time.h"

#include <QWidget>

#include <vector>

namespace loadline::ui {

class EventIndex;
class TimeAxis;

/// The one time scale above all tracks: the times of the cursor and the pin, the selection's length, and where
/// watched processes started and exited.
class Ruler : public QWidget {
    Q_OBJECT

public:
    /// `events` must be up to date whenever the axis changes.
    Ruler(TimeAxis& axis, const EventIndex& events, QWidget* parent);

    /// Says that the original samples are on their way.
    void setLoading(bool loading);

    QString tickLabel(Nanoseconds time) const;
    /// Empty with no pin. An arrow says on which side it lies if it is out of view.
    QString pinLabel() const;

    QSize sizeHint() const override;

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    struct Pill;

    QString caption() const;
    QString timeLabel(Nanoseconds time) const;
    QString toolTipAt(int x) const;
    QRect labelBox(int x, int labelWidth) const;
    std::vector<Pill> pills() const;
    void paintStartsAndExits(QPainter& painter) const;

    const TimeAxis& axis_;
    const EventIndex& events_;
    std::vector<int> startColumns_;
    std::vector<int> exitColumns_;
    bool loading_ = false;
};

} // namespace loadline::ui

#pragma once

#include "ui/timeline/axis/event_index.h"

#include <QWidget>

namespace loadline::ui {

class TimeAxis;

/// The names of markers and alerts, under the ruler. It shows once the recording has one.
class MarkerLane final : public QWidget {
    Q_OBJECT

public:
    /// Stands for one marker, or for several that are too close for a name each.
    struct Label {
        QRect box;
        QString text;
        TimeRange times;    ///< Of its first and last marker.
        bool alert = false; ///< One of them is.
    };

    /// `events` must be up to date whenever the axis changes.
    MarkerLane(TimeAxis& axis, const EventIndex& events, QWidget* parent);

    /// From left to right. They never overlap.
    const std::vector<Label>& labels() const { return labels_; }
    const Label* labelAt(int x) const;

    QSize sizeHint() const override;

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    void layOut();
    QString textOf(EventIndex::Entries group, int room) const;
    QString toolTipOf(const Label& label) const;

    const TimeAxis& axis_;
    const EventIndex& events_;
    std::vector<Label> labels_;
    std::vector<int> stems_;
};

} // namespace loadline::ui

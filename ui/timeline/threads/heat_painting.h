#pragma once

#include <QWidget>

namespace loadline::ui {

struct Heat;
struct TimeScale;

struct HeatColors {
    QColor running;
    QColor waiting;
    QColor disk;
    QColor idle;

    static HeatColors current();
};

/// The colour's strength is the share of time that was not idle, of one core or of the peak if that is more. The
/// states share the height: running at the foot, waiting for a core above it, and the disk, striped, on top.
void paintHeat(QPainter& painter, const QRect& strip, const Heat& heat, const TimeScale& scale, bool dimmed);

/// Says what the colours mean.
class HeatKey : public QWidget {
    Q_OBJECT

public:
    explicit HeatKey(QWidget* parent);

protected:
    void paintEvent(QPaintEvent* event) override;
};

} // namespace loadline::ui

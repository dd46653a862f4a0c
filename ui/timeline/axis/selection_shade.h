#pragma once

#include <QWidget>

namespace loadline::ui {

class TimeAxis;

/// Tints the selection from the ruler down through all tracks. It lies above them, so it redraws no plot.
class SelectionShade : public QWidget {
public:
    SelectionShade(const TimeAxis& axis, const QWidget& ruler, QWidget* parent);

    /// Fills the selection's columns from `top` to `bottom`, in the coordinates of the view.
    static void paint(QPainter& painter, const TimeAxis& axis, int top, int bottom);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    const TimeAxis& axis_;
};

} // namespace loadline::ui

#pragma once

class QPainter;
class QWidget;

namespace loadline::ui {

class TimeAxis;

/// Adds the selection's tint and the lines of the pin and the cursor to `view`, from `ruler` down. They are widgets of
/// their own above the tracks, so that moving them redraws no plot.
void addOverlays(const TimeAxis& axis, const QWidget& ruler, QWidget* view);

/// Tints the selection's columns from `top` to `bottom`, in the coordinates of the view.
void paintSelection(QPainter& painter, const TimeAxis& axis, int top, int bottom);

} // namespace loadline::ui

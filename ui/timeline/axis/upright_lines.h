#pragma once

class QWidget;

namespace loadline::ui {

class TimeAxis;

/// Adds the lines of the cursor and of the pin to `view`, from `ruler` down. They are widgets of their own above the
/// tracks, so that moving them redraws no plot.
void addUprightLines(const TimeAxis& axis, const QWidget& ruler, QWidget* view);

} // namespace loadline::ui

#pragma once

class QWidget;

namespace loadline::ui {

/// Opens the About box, and returns at once.
void showAbout(QWidget* parent);

} // namespace loadline::ui

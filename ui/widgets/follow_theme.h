#pragma once

#include "ui/theme/theme.h"

#include <QPalette>

#include <functional>

class QWidget;

namespace loadline::ui {

/// Sets one role of the widget's palette, now and whenever the theme changes. `&Theme::dimText` will do for `pick`.
void followTheme(QWidget& widget, QPalette::ColorRole role, std::function<QColor(const Theme&)> pick);

} // namespace loadline::ui

#pragma once

#include <QPalette>

namespace loadline::ui {

/// Loadline's own colours, for a desktop that supplies none of the wanted kind.
QPalette ownPalette(bool dark);
bool isDark(const QPalette& palette);

} // namespace loadline::ui

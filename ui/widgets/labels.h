#pragma once

#include <QPalette>

class QLabel;
class QScrollArea;
class QVBoxLayout;
class QWidget;

namespace loadline::ui {

// These labels never take their text for markup.
QLabel* plainLabel(const QString& text = {});
/// It wraps, and a long word cannot widen the window.
QLabel* wrappingLabel(const QString& text = {});

/// Lays `widget` out from top to bottom, with no margins.
QVBoxLayout* flushColumn(QWidget* widget, int spacing = 0);
/// Has `area` scroll `content` up and down, on the background of a view and with no frame or focus of its own.
void scrollVertically(QScrollArea& area, QWidget* content);

/// Sets one role of the widget's palette, and leaves the others to follow its parent's.
void setColor(QWidget& widget, QPalette::ColorRole role, const QColor& color);
/// For words that say all is well.
QColor goodColor();

} // namespace loadline::ui

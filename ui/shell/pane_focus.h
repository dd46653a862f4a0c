#pragma once

#include <QObject>
#include <QPointer>

class QMainWindow;
class QWidget;

namespace loadline::ui {

/// Moves the keyboard from pane to pane, and outlines a view that was reached by keyboard.
/// A pane is a toolbar, a dock, a part of a splitter or a row of the central widget, so a new one needs no mention
/// here.
class PaneFocus final : public QObject {
public:
    explicit PaneFocus(QMainWindow& window);

    /// `step` is 1 for the next pane and -1 for the one before.
    void move(int step);

private:
    void outline(QWidget* focused);

    QMainWindow& window_;
    QPointer<QWidget> ring_;
};

} // namespace loadline::ui

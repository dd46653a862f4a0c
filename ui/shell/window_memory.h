#pragma once

#include <QObject>

class QAction;
class QWidget;

namespace loadline::ui {

/// Gives a window the place, size and panes of the one that was closed last.
class WindowMemory final : public QObject {
public:
    /// `window` owns it, and must not have been shown yet.
    explicit WindowMemory(QWidget& window);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void restoreGeometry();
    void store() const;
    QList<QAction*> paneSwitches() const;

    QWidget& window_;
};

} // namespace loadline::ui

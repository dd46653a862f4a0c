#pragma once

#include <QObject>

namespace loadline::ui {

class MainWindow;

/// Gives a window the place, size and panes of the one that was closed last.
class WindowMemory final : public QObject {
public:
    /// `window` owns it, and must not have been shown yet.
    explicit WindowMemory(MainWindow& window);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void restoreGeometry();
    void store() const;

    MainWindow& window_;
};

} // namespace loadline::ui

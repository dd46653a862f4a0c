#pragma once

#include <QObject>
#include <QPointer>

#include <functional>

class QMessageBox;
class QWidget;

namespace loadline::ui {

class LaunchedJob;
class OutputPane;

/// Keeps a window open until the user has said what is to become of the jobs that still run. A signal ends the event
/// loop without closing any window, and so is never asked about.
class ClosingGuard final : public QObject {
    Q_OBJECT

public:
    ClosingGuard(QWidget& window, const OutputPane& pane);

    /// Closes every window, or none if the user thinks better of it.
    static void quit();

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    QList<LaunchedJob*> running() const;
    void ask(std::function<void()> close);
    void awaitEnd();
    QMessageBox* makeBox(const QString& text, const QString& detail);
    void proceed();

    QWidget& window_;
    const OutputPane& pane_;
    QPointer<QMessageBox> box_;
    std::function<void()> close_;
    bool decided_ = false;
};

} // namespace loadline::ui

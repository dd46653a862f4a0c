#pragma once

#include <QObject>
#include <QPointer>

#include <functional>

class QMessageBox;
class QWidget;

namespace loadline::ui {

class LaunchedJob;
class OutputPane;

/// Asks what is to become of the launched jobs that still run, before their window closes.
class RunningJobsQuestion final : public QObject {
    Q_OBJECT

public:
    RunningJobsQuestion(QWidget& window, OutputPane& pane);

    /// A ClosingGuard::Question.
    bool ask(std::function<void()> close);

private:
    QList<LaunchedJob*> running() const;
    void awaitEnd();
    QMessageBox* makeBox(const QString& text, const QString& detail);
    void proceed();

    QWidget& window_;
    const OutputPane& pane_;
    QPointer<QMessageBox> box_;
    std::function<void()> close_;
};

} // namespace loadline::ui

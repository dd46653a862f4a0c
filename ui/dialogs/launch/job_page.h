#pragma once

#include <QWidget>

class QLabel;
class QLineEdit;
class QPushButton;

namespace loadline::ui {

class LaunchedJob;
class LogView;

/// One launch: its state, its buttons, where its log is, and its output.
class JobPage final : public QWidget {
    Q_OBJECT

public:
    /// The page becomes the job's owner.
    explicit JobPage(LaunchedJob& job);

    LaunchedJob& job() const { return job_; }

signals:
    void againRequested();

protected:
    void changeEvent(QEvent* event) override;

private:
    void showState();

    LaunchedJob& job_;
    QLabel* state_;
    QLineEdit* path_;
    QPushButton* kill_;
    QPushButton* stop_;
    QPushButton* again_;
    LogView* output_;
};

} // namespace loadline::ui

#pragma once

#include <QTimer>
#include <QWidget>

class QLabel;
class QProgressBar;
class QToolButton;

namespace loadline::ui {

/// For the status bar: what is under way, how far it has come and a way to cancel it; then its result, for a while.
class ProgressStrip final : public QWidget {
    Q_OBJECT

public:
    explicit ProgressStrip(QWidget* parent = nullptr);

    /// Both take plain text.
    void begin(const QString& activity);
    void end(const QString& result = {});
    void setPercent(int percent);
    QString text() const;

signals:
    void cancelRequested();

private:
    QLabel* text_;
    QProgressBar* bar_;
    QToolButton* cancel_;
    QTimer lingering_;
};

} // namespace loadline::ui

#pragma once

#include "ui/dialogs/launch/launch_request.h"

#include <QDialog>

#include <functional>

class QComboBox;
class QLabel;
class QLineEdit;
class QPlainTextEdit;

namespace loadline::ui {

class RecentLaunches;

/// Asks what to launch, and stays open, with the cause, for as long as that fails.
class LaunchDialog final : public QDialog {
    Q_OBJECT

public:
    /// Throws BadRequest or Failure.
    using Launch = std::function<void(const LaunchRequest&)>;

    /// It starts with the last launch filled in.
    LaunchDialog(RecentLaunches& recent, Launch launch, QWidget* parent);

    void accept() override;

private:
    QLayout* folderRow();
    QLayout* recentRow(RecentLaunches& recent);
    void fill(const LaunchRequest& request);
    void complain(const QString& message);
    void pointAt(const BadRequest& problem);

    Launch launch_;
    QLineEdit* command_;
    QLineEdit* folder_;
    QPlainTextEdit* environment_;
    QComboBox* recent_;
    QLabel* problem_;
};

} // namespace loadline::ui

#pragma once

#include "core/remote/ssh_command.h"

#include <QDialog>

class QComboBox;
class QLabel;
class QLineEdit;
class QPushButton;

namespace loadline::ui {

/// Asks which hosts to watch, and where their recorder is. It stays open, with the cause, while that is refused.
class ConnectDialog final : public QDialog {
    Q_OBJECT

public:
    /// The hosts in `shown` are on the timeline already.
    ConnectDialog(QStringList shown, QWidget* parent);

    /// Leaves only the recorder's path to be changed.
    void fixHosts(const QStringList& hosts, const std::string& recorder);
    void accept() override;

signals:
    /// They have been checked.
    void chosen(const std::vector<loadline::SshTarget>& targets);

private:
    std::vector<SshTarget> targets() const;
    void complain(const QString& message);

    QStringList shown_;
    QComboBox* hosts_;
    QPushButton* forget_;
    QLineEdit* recorder_;
    QLabel* problem_;
};

} // namespace loadline::ui

#pragma once

#include <QObject>

class QAction;
class QFileDialog;
class QMenu;
class QWidget;

namespace loadline::ui {

/// Starts in the folder of the most recent file, and deletes itself when it is closed.
QFileDialog* makeRecordingDialog(QWidget* window, const QString& title);

/// The ways in which a window lets the user name files to open: a dialog, the recent files, and drag and drop.
class FileActions final : public QObject {
    Q_OBJECT

public:
    explicit FileActions(QWidget& window);

    QAction* const open;
    QMenu* const recent;

signals:
    void filesChosen(const QStringList& paths);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void askForFiles();
    void listRecentFiles();

    QWidget& window_;
};

} // namespace loadline::ui

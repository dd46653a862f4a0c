#pragma once

#include "ui/feeds/stored_recording.h"

#include <QObject>

class QToolButton;

namespace loadline::ui {

class EarlierDialog;
class MainWindow;
class RecordingLibrary;

/// A window's ways to the kept recordings: the File menu and Open Recent, and in a live window the status bar and one
/// offer after a crash.
class EarlierControl final : public QObject {
    Q_OBJECT

public:
    /// It is the window's child. `library` must outlive the window.
    EarlierControl(RecordingLibrary& library, MainWindow& window);

signals:
    void openRequested(const std::vector<loadline::ui::RecordingFile>& files);

private:
    EarlierDialog& showDialog();
    void addToRecentMenu();
    void summarise();
    void offerInterrupted();

    RecordingLibrary& library_;
    MainWindow& window_;
    EarlierDialog* dialog_ = nullptr; ///< Made when first wanted.
    QToolButton* summary_ = nullptr;  ///< Only in a live window.
    bool offered_ = false;
};

} // namespace loadline::ui

#pragma once

#include "core/formats/prometheus/choice.h"
#include "ui/feeds/stored_recording.h"

#include <QObject>

namespace loadline::ui {

class FleetDialog;
class MainWindow;
class Workspace;

/// The ways to open what a Prometheus server holds: the command line, and the File menu of every window.
class FleetControl final : public QObject {
    Q_OBJECT

public:
    /// `commandLine` may have no server. This needs no QApplication, so wrong usage is told without a display.
    /// Throws UsageError or Failure.
    explicit FleetControl(prometheus::Choice commandLine);

    /// Reads what the command line asks for, before there is a window. Throws Failure.
    void read();
    /// Shows what was read, and joins the menus of the windows that `workspace` opens from now on.
    void attach(Workspace& workspace);

private:
    void ask(Workspace& workspace, MainWindow& window);
    void keep(const FleetDialog& dialog);

    prometheus::Choice choice_;
    QByteArray token_;
    std::vector<StoredRecording> read_;
};

} // namespace loadline::ui

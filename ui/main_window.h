#pragma once

#include "ui/feeds/feed.h"
#include "ui/models/process_model.h"
#include "ui/presenter.h"
#include "ui/theme/process_colors.h"

#include <QMainWindow>

namespace loadline::ui {

class Banner;
class ControlBar;
class ExportControl;
class PreferencesDialog;
class ProcessPicker;
class SaveControl;
class SidePane;
class SourcesView;
class StatusLine;
class TimelineView;

/// Wires a feed to the panes. It holds no logic of its own.
class MainWindow final : public QMainWindow {
    Q_OBJECT

public:
    /// `feed` must outlive the window.
    explicit MainWindow(Feed& feed);
    ~MainWindow() override;

    /// Shows the state of the command that was launched: `status` is none while it runs.
    void showCommand(const QString& name, std::optional<int> status);
    /// What the times of all its hosts count from.
    WallTime origin() const;
    bool live() const;
    /// Puts another way to get at recordings into the File menu, below Open. The caller gives `action` its parent.
    void addFileAction(QAction* action);
    Banner& banner() const { return *banner_; }
    SaveControl& saving() const { return *saving_; }

signals:
    void openRequested(const QStringList& paths);
    void preferencesChanged();
    /// Its recording is now in a capture.
    void saved();
    void closed();

protected:
    void closeEvent(QCloseEvent* event) override;
    void showEvent(QShowEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    struct Menus {
        QMenu* file = nullptr;
        QMenu* view = nullptr;
        QMenu* capture = nullptr;
        QMenu* help = nullptr;
        QAction* afterOpening = nullptr;
    };

    void layOut();
    void addMenus();
    void addFileMenu();
    void fillSidePane();
    void hideLiveControls();
    PreferencesDialog& editPreferences();
    void connectFeed();
    void connectControls();
    void presentNewest(const SnapshotPtr& snapshot);
    void requestProcessList();

    Feed& feed_;
    Menus menus_;
    ProcessColors colors_;
    ProcessModel processes_;
    ControlBar* controls_;
    Presenter presenter_;
    QAction* showPicker_;
    Banner* banner_;
    ProcessPicker* picker_;
    TimelineView* timeline_;
    SourcesView* sources_;
    SidePane* side_;
    StatusLine* status_;
    ExportControl* export_;
    SaveControl* saving_ = nullptr;
    std::optional<std::uint64_t> sizeInUse_;
};

} // namespace loadline::ui

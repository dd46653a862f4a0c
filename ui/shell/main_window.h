#pragma once

#include "ui/session/per_host.h"
#include "ui/widgets/closing_guard.h"

#include <QMainWindow>

namespace loadline::ui {

class AlertControl;
class Banner;
class ControlBar;
class LaunchControl;
class Page;
class PreferencesDialog;
class ProcessModel;
class ProcessPicker;
class SaveControl;
class StatusLine;
class TimelineController;
class TimelineView;

/// Makes a session of its feeds, and lays out the panes, menus and toolbar that show it.
class MainWindow final : public QMainWindow {
    Q_OBJECT

public:
    /// `feed` must outlive the window.
    explicit MainWindow(Feed& feed);
    /// There is at least one, and all can join the first. Each must outlive the window, or its hostRemoved().
    explicit MainWindow(const std::vector<Feed*>& feeds);
    ~MainWindow() override;

    Session& session() { return session_; }
    /// What the times of all its hosts count from.
    WallTime origin() const;
    /// Whether it starts at origin(), and is as live as the others.
    bool canJoin(const Feed& other) const;
    /// Makes it the current host.
    void addHost(Feed& added);

    /// Shows the state of the command that was launched: `status` is none while it runs.
    void showCommand(const QString& name, std::optional<int> status);
    /// Puts another way to get at recordings into the File menu, below Open. The caller gives `action` its parent.
    void addFileAction(QAction* action) const;
    /// The same, right below Open Recent.
    void addOpenAction(QAction* action) const;
    /// Its own slot on aboutToShow() refills it, so a later one can add to it.
    QMenu& recentMenu() const { return *recentMenu_; }
    /// The actions that show the panes which the next window is to show too.
    QList<QAction*> paneSwitches() const;
    Banner& banner() const { return *banner_; }
    SaveControl& saving() const { return *saving_; }
    ControlBar& toolbar() const { return *toolbar_; }
    /// Null unless it records this machine.
    LaunchControl* launches() const { return launches_; }

signals:
    /// By the user. The window has no more use for it.
    void hostRemoved(const loadline::ui::Feed& feed);
    void openRequested(const QStringList& paths);
    void preferencesChanged();
    void closed();

protected:
    void closeEvent(QCloseEvent* event) override;
    void showEvent(QShowEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    Feed& feed() const; ///< The current host's.
    void layOut();
    void addFileMenu();
    QMenu& addViewMenu();
    QAction* makeHostMenu();
    void addCaptureMenu(QMenu& view);
    void addMarking(QMenu& capture);
    void connectSaving();
    void connectProcessList();
    void connectStatus();
    PreferencesDialog& editPreferences();
    void showTitle();
    void showStatus();
    void requestProcessList();

    Session session_;
    PerHost<ProcessModel> processes_;
    ClosingGuard guard_;
    ControlBar* toolbar_;
    Banner* banner_;
    ProcessPicker* picker_;
    TimelineView* timeline_;
    std::unique_ptr<TimelineController> controller_;
    QList<Page*> pages_;
    StatusLine* status_;
    std::unique_ptr<AlertControl> alerts_;
    SaveControl* saving_ = nullptr;
    LaunchControl* launches_ = nullptr;
    QMenu* fileMenu_ = nullptr;
    QMenu* recentMenu_ = nullptr;
    QAction* afterOpening_ = nullptr;
};

} // namespace loadline::ui

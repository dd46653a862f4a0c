#pragma once

#include "ui/feeds/feed.h"
#include "ui/session/session.h"

#include <QMainWindow>

namespace loadline::ui {

class Banner;
class ControlBar;
class ExportControl;
class FindingsPage;
class HostDesk;
class PreferencesDialog;
class SaveControl;
class SidePane;
class StatusLine;
class TimelineView;

/// Wires the feeds of one or more hosts to the panes. It holds no logic of its own.
class MainWindow final : public QMainWindow {
    Q_OBJECT

public:
    /// `feed` must outlive the window.
    explicit MainWindow(Feed& feed);
    /// There is at least one, and all can join the first. Each must outlive the window, or its hostRemoved().
    explicit MainWindow(const std::vector<Feed*>& feeds);
    ~MainWindow() override;

    /// Whether it starts at origin(), and is as live as the others.
    bool canJoin(const Feed& other) const;
    /// Makes it the current host.
    void addHost(Feed& added);

    /// Shows the state of the command that was launched: `status` is none while it runs.
    void showCommand(const QString& name, std::optional<int> status);
    /// What the times of all its hosts count from.
    WallTime origin() const;
    bool live() const;
    /// Puts another way to get at recordings into the File menu, below Open. The caller gives `action` its parent.
    void addFileAction(QAction* action) const;
    /// The same, right below Open Recent.
    void addOpenAction(QAction* action) const;
    /// Its own slot on aboutToShow() refills it, so a later one can add to it.
    QMenu& recentMenu() const { return *menus_.recent; }
    Banner& banner() const { return *banner_; }
    SaveControl& saving() const { return *saving_; }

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
    struct Menus {
        QMenu* file = nullptr;
        QMenu* view = nullptr;
        QMenu* capture = nullptr;
        QMenu* help = nullptr;
        QMenu* recent = nullptr;
        QAction* afterOpening = nullptr;
    };

    Feed& feed() const; ///< The current host's.
    void layOut();
    void addMenus();
    void addFileMenu();
    void addHostMenu();
    void fillSidePane();
    void addMarking();
    PreferencesDialog& editPreferences();
    void connectHosts();
    void connectControls();
    void save();
    void showTitle();
    void showStatus();
    void requestProcessList();

    Menus menus_;
    ControlBar* controls_;
    Session session_;
    QAction* showPicker_;
    Banner* banner_;
    TimelineView* timeline_;
    SidePane* side_;
    StatusLine* status_;
    ExportControl* export_;
    FindingsPage* findings_ = nullptr;
    SaveControl* saving_ = nullptr;
    std::unique_ptr<HostDesk> desk_;
};

} // namespace loadline::ui

#pragma once

#include "ui/dialogs/launch/recent_launches.h"

#include <QObject>

#include <functional>

class QAction;
class QDockWidget;
class QMainWindow;
class QToolButton;

namespace loadline::ui {

class Banner;
class ClosingGuard;
class Feed;
class LaunchedJob;
class OutputPane;

/// Launches commands from a live window, has them watched, and shows their output at its foot.
class LaunchControl final : public QObject {
    Q_OBJECT

public:
    /// What only the program's wiring can provide.
    struct Services {
        Launcher launcher;
        std::function<TaskId(Pid)> identify; ///< As the feed knows the process. Throws Failure.
        std::function<void()> hurry;         ///< Asks the feed for a frame within a second.
    };

    LaunchControl(Feed& feed, QMainWindow& window, Banner& banner, ClosingGuard& guard);

    /// Nothing can be launched until this has been called.
    void enable(Services services);

    QAction* const launch;
    QAction* const showOutput;

private:
    void openDialog();
    /// Throws BadRequest or Failure.
    void start(const LaunchRequest& request, const LaunchedJob* replaced);
    void runAgain(const LaunchedJob* job);
    void watch(const LaunchedJob& job);
    void note(const LaunchedJob& job);
    void addPane();
    void summarise();

    Feed& feed_;
    QMainWindow& window_;
    Banner& banner_;
    ClosingGuard& guard_;
    std::optional<Services> services_;
    std::optional<RecentLaunches> recent_; ///< Read for the first dialog, so that a stalled disk holds up no window.
    QMetaObject::Connection noteOnExit_;
    // These three come with the first launch.
    OutputPane* pane_ = nullptr;
    QDockWidget* dock_ = nullptr;
    QToolButton* summary_ = nullptr;
};

} // namespace loadline::ui

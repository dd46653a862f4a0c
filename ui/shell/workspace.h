#pragma once

#include "core/sampling/settings.h"
#include "ui/feeds/stored_recording.h"

#include <QObject>

#include <list>

namespace loadline::ui {

class Feed;
class LiveFeed;
class MainWindow;
class RecordingLibrary;

/// The program's windows, each with its feeds, which go when the window is closed.
class Workspace final : public QObject {
    Q_OBJECT

public:
    /// What `commandLine` chose holds for the whole run, whatever the preferences say.
    explicit Workspace(Settings commandLine = {});
    ~Workspace() override;

    /// `feed` has been started.
    MainWindow& showLive(std::unique_ptr<LiveFeed> feed);
    /// One window for all, which is at least one. They have been started, and their recordings have the same start.
    MainWindow& showHosts(std::vector<std::unique_ptr<Feed>> feeds);
    /// `feed` has been started. It joins `window` if both are live and it starts at MainWindow::origin(), and otherwise
    /// gets a window of its own. Returns the one that shows it. The feed goes when the user removes the host.
    MainWindow& addHost(MainWindow& window, std::unique_ptr<Feed> feed);
    MainWindow& showStored(StoredRecording stored);
    /// One for each host, all with the same start.
    MainWindow& showStored(std::vector<StoredRecording> hosts);
    /// All on one timeline, in a window of their own. Questions and problems go to `asker`.
    void open(const QStringList& paths, MainWindow& asker, const QString& columns = {});
    std::vector<MainWindow*> windows() const;

signals:
    /// Before it is shown: the time for MainWindow::addFileAction().
    void windowOpened(loadline::ui::MainWindow& window);
    void lastWindowClosed();

private:
    struct Entry {
        explicit Entry(std::vector<std::unique_ptr<Feed>> shown) : feeds(std::move(shown)) {}
        ~Entry();

        std::vector<std::unique_ptr<Feed>> feeds;
        std::unique_ptr<MainWindow> window;
    };

    MainWindow& show(std::unique_ptr<Feed> feed);
    void openKept(const std::vector<RecordingFile>& files, MainWindow& asker);
    void remove(const MainWindow* window);
    void askForColumns(const QStringList& paths, MainWindow& asker, const QString& columns, const QString& problem);
    void applyKeptLimits() const;
    void applyPreferences() const;
    void applyPreferencesTo(Feed& feed) const;

    Settings commandLine_;
    std::unique_ptr<RecordingLibrary> library_;
    std::list<Entry> entries_;
};

} // namespace loadline::ui

#pragma once

#include "ui/feeds/ssh/ssh_feed.h"

#include <map>

namespace loadline::ui {

class LinkOffers;
class MainWindow;
class PromptQueue;
class Workspace;

/// Brings hosts into a workspace's windows through ssh, and gives each window that opens a Connect action.
class SshHosts final : public QObject {
    Q_OBJECT

public:
    /// Hosts from the dialog take the interval and the sources of `commandLine`, and watch their GPU processes.
    SshHosts(Workspace& workspace, Settings commandLine, SshSetup setup);

    /// One window for all `targets`, which have been checked and are at least one. They get `commandLine` whole.
    MainWindow& show(std::vector<SshTarget> targets);

signals:
    void started(loadline::ui::SshFeed& feed);

private:
    /// What a window has for the problems and questions of its hosts.
    struct Notices {
        LinkOffers* offers = nullptr;
        PromptQueue* prompts = nullptr;
    };

    void attach(const MainWindow& window, SshFeed& feed) const;
    void askForHosts(MainWindow& window);
    void add(MainWindow& asker, const std::vector<SshTarget>& targets);
    std::unique_ptr<SshFeed> start(const SshTarget& target, Settings settings, WallTime origin);

    Workspace& workspace_;
    Settings commandLine_;
    SshSetup setup_;
    std::map<const MainWindow*, Notices> windows_;
};

} // namespace loadline::ui

#include "ui/shell/ssh_hosts.h"

#include "core/platform/system/clock.h"
#include "ui/dialogs/connect/connect_dialog.h"
#include "ui/dialogs/connect/link_offers.h"
#include "ui/dialogs/connect/prompt_queue.h"
#include "ui/dialogs/connect/recent_hosts.h"
#include "ui/session/actions.h"
#include "ui/settings/preferences.h"
#include "ui/shell/main_window.h"
#include "ui/shell/workspace.h"

#include <QAction>

namespace loadline::ui {
namespace {

WallTime now()
{
    return std::chrono::floor<std::chrono::microseconds>(systemClock()->wall());
}

} // namespace

SshHosts::SshHosts(Workspace& workspace, Settings commandLine, SshSetup setup)
    : workspace_(workspace), commandLine_(std::move(commandLine)), setup_(std::move(setup))
{
    connect(&workspace, &Workspace::windowOpened, this, [this](MainWindow& window) {
        windows_[&window] = {new LinkOffers(window.banner()), new PromptQueue(window)};
        connect(&window, &QObject::destroyed, this, [this, &window] { windows_.erase(&window); });
        auto* action = makeAction(window, "connect", tr("Co&nnect to Host…"), tr("Ctrl+N"));
        connect(action, &QAction::triggered, this, [this, &window] { askForHosts(window); });
        window.addFileAction(action);
    });
}

MainWindow& SshHosts::show(std::vector<SshTarget> targets)
{
    const WallTime origin = now();
    std::vector<SshFeed*> shown;
    std::vector<std::unique_ptr<Feed>> feeds;
    for (SshTarget& target : targets) {
        if (target.recorder.empty()) {
            target.recorder = recorderLastUsedOn(target.host);
        }
        auto feed = start(target, commandLine_, origin);
        shown.push_back(feed.get());
        feeds.push_back(std::move(feed));
    }
    MainWindow& window = workspace_.showHosts(std::move(feeds));
    for (SshFeed* feed : shown) {
        attach(window, *feed);
    }
    return window;
}

void SshHosts::attach(const MainWindow& window, SshFeed& feed) const
{
    windows_.at(&window).offers->add(feed);
    PromptQueue* prompts = windows_.at(&window).prompts;
    connect(&feed, &SshFeed::prompted, prompts,
            [prompts, &feed](SshPrompt& prompt) { prompts->add(feed.title(), prompt); });
    connect(&window, &MainWindow::closed, &feed, &SshFeed::hangUp);
}

void SshHosts::askForHosts(MainWindow& window)
{
    auto* dialog = new ConnectDialog(windows_.at(&window).offers->hosts(), &window);
    connect(dialog, &ConnectDialog::chosen, this,
            [this, &window](const std::vector<SshTarget>& targets) { add(window, targets); });
    dialog->open();
}

void SshHosts::add(MainWindow& asker, const std::vector<SshTarget>& targets)
{
    Settings settings;
    settings.watch.gpuProcesses = true;
    settings.interval = commandLine_.interval;
    settings.without = commandLine_.without;
    settings.commandLines = commandLine_.commandLines;
    const WallTime origin = asker.session().live() ? asker.origin() : now();
    MainWindow* window = &asker;
    for (const SshTarget& target : targets) {
        auto owned = start(target, settings, origin);
        SshFeed& feed = *owned;
        window = &workspace_.addHost(*window, std::move(owned));
        attach(*window, feed);
    }
}

std::unique_ptr<SshFeed> SshHosts::start(const SshTarget& target, Settings settings, WallTime origin)
{
    settings.commandLines = settings.commandLines && Preferences::load().commandLines;
    auto feed = std::make_unique<SshFeed>(target, settings, origin, setup_);
    connect(feed.get(), &Feed::recordingChanged, this, [reached = feed.get()] { addRecentHost(reached->target()); });
    feed->start();
    emit started(*feed);
    return feed;
}

} // namespace loadline::ui

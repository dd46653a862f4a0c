#include "app/common/messages.h"
#include "app/common/options.h"
#include "app/common/sampler_start.h"
#include "app/gui/display.h"
#include "app/gui/program.h"
#include "app/gui/supervisor.h"
#include "core/formats/capture/spool.h"
#include "core/model/secrets.h"
#include "core/platform/process/exit_status.h"
#include "core/platform/system/log.h"
#include "ui/dialogs/launch/launch_control.h"
#include "ui/dialogs/opening.h"
#include "ui/feeds/live_feed.h"
#include "ui/feeds/ssh/jump_options.h"
#include "ui/settings/preferences.h"
#include "ui/shell/fleet_control.h"
#include "ui/shell/main_window.h"
#include "ui/shell/ssh_hosts.h"
#include "ui/shell/workspace.h"
#include "ui/theme/text.h"

#include <QApplication>
#include <QFile>

namespace loadline {
namespace {

/// A slow GPU driver may join once the window is open, unless --device has to be checked against it first.
Nanoseconds driverTimeout(const Settings& settings)
{
    return std::chrono::seconds(settings.devices.empty() ? 1 : 10);
}

/// All of them before any window or command, so that a bad one costs nothing. Empty if the user cancels.
std::vector<ui::StoredRecording> openFiles(const WindowOptions& options)
{
    QStringList paths;
    for (const std::string& name : options.files) {
        paths << QFile::decodeName(name.c_str());
    }
    auto hosts = paths.isEmpty() ? std::vector<ui::StoredRecording>() : ui::Opening::awaitHosts(paths, options.columns);
    if (!hosts.empty()) {
        std::ranges::for_each(paths, ui::addRecentFile);
    }
    return hosts;
}

void showLive(ui::Workspace& workspace, std::unique_ptr<Sampler> sampler, const Options& options,
              Supervisor& supervisor)
{
    auto owned = std::make_unique<ui::LiveFeed>(std::move(sampler), options.settings, KeptRecordings::ofUser());
    ui::LiveFeed& feed = *owned;
    feed.start();
    ui::MainWindow& window = workspace.showLive(std::move(owned));
    const auto identify = [root = options.machine.root](Pid pid) { return identifyCommand(root, pid); };
    window.launches()->enable({supervisor.launcher(), identify, [&feed] { feed.hurry(); }});
    if (!options.command.empty()) {
        const QString name = ui::displayText(options.command.front()).section(u'/', -1);
        const auto show = [&window, &feed, name,
                           command = maskedCommandLine(options.command)](std::optional<int> status) {
            window.showCommand(name, status);
            feed.setNote({command, status});
        };
        show(std::nullopt);
        supervisor.onExit(&feed, [&feed] { feed.hurry(); }, show);
    }
}

/// `sampler` is null if there is nothing live to show.
void showWindows(std::unique_ptr<Sampler> sampler, std::vector<ui::StoredRecording> files, const WindowOptions& options,
                 const Settings& commandLine, Supervisor& supervisor, ui::FleetControl& fleet)
{
    ui::Workspace workspace(commandLine);
    ui::SshHosts ssh(workspace, commandLine, {KeptRecordings::ofUser(), QCoreApplication::applicationFilePath(), {}});
    fleet.attach(workspace); // After all that adds to menus, since it may open a window.
    if (!options.hosts.empty()) {
        ssh.show(options.hosts);
    }
    if (sampler) {
        showLive(workspace, std::move(sampler), options, supervisor);
    }
    if (!files.empty()) {
        workspace.showStored(std::move(files));
    }
    QObject::connect(&workspace, &ui::Workspace::lastWindowClosed, [] { QCoreApplication::exit(); });
    if (!workspace.windows().empty()) {
        QApplication::exec();
    }
}

/// False if a part of one is lost.
bool keepRecordings()
{
    const std::vector<std::string> problems = Spool::closeAll();
    for (const std::string& problem : problems) {
        tellUser(windowProgramName, problem);
    }
    return problems.empty();
}

int run(WindowOptions options, const Launcher& launcher)
{
    log::start(windowProgramName, options.verbose);
    const bool withCommand = !options.command.empty();
    if (withCommand) {
        launcher.check(options.command);
    }
    ui::FleetControl fleet(options.fleet);
    const auto application = openDisplay([] { keepRecordings(); });
    QApplication::setQuitOnLastWindowClosed(false); // That could be the progress of a file whose window is to come.
    auto files = openFiles(options);
    fleet.read();

    Supervisor supervisor(launcher, withCommand);
    const Settings commandLine = options.settings;
    std::unique_ptr<Sampler> sampler;
    if (options.live) {
        options.settings.commandLines = options.settings.commandLines && ui::Preferences::load().commandLines;
        sampler = std::make_unique<Sampler>(options.machine, options.settings);
        startSampler(*sampler, driverTimeout(options.settings));
    }
    const Pid pid = withCommand ? supervisor.launch(options.command) : 0;
    const int windowStatus = reportingErrors(windowProgramName, [&] {
        if (withCommand) {
            options.settings.watch.processes.push_back(identifyCommand(options.machine.root, pid));
        }
        showWindows(std::move(sampler), std::move(files), options, commandLine, supervisor, fleet);
        return 0;
    });
    const bool whole = keepRecordings();
    if (withCommand) {
        return exit_status::ofRecorded(supervisor.finish(), whole);
    }
    return whole ? windowStatus : 1;
}

} // namespace
} // namespace loadline

int main(int argc, char** argv)
{
    using namespace loadline;
    ui::execForJump(argc, argv);
    if (const auto status = ui::relayPrompt(argc, argv)) {
        return *status;
    }
    const Launcher launcher = prepareProcess();
    return reportingErrors(windowProgramName, [&] {
        auto options = parseWindowOptions(argc, argv);
        return options ? run(std::move(*options), launcher) : 0;
    });
}

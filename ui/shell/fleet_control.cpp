#include "ui/shell/fleet_control.h"

#include "ui/dialogs/fleet_dialog.h"
#include "ui/session/actions.h"
#include "ui/settings/configuration.h"
#include "ui/shell/control_bar.h"
#include "ui/shell/live_indicator.h"
#include "ui/shell/main_window.h"
#include "ui/shell/workspace.h"
#include "ui/theme/text.h"

#include <QAction>
#include <QEventLoop>
#include <QFileInfo>
#include <QTimer>

namespace loadline::ui {
namespace {

constexpr int quickEnoughMilliseconds = 400;
constexpr auto urlKey = "prometheus/url";
constexpr auto caFileKey = "prometheus/caFile";

void showFleet(Workspace& workspace, std::vector<StoredRecording> hosts)
{
    MainWindow& window = workspace.showStored(std::move(hosts));
    window.toolbar().indicator().setOrigin(FleetControl::tr("PROMETHEUS"));
    // Nothing began at the start of the range, so the time since then says little.
    window.session().actions().clockTime->setChecked(true);
}

} // namespace

FleetControl::FleetControl(prometheus::Choice commandLine) : choice_(std::move(commandLine)), token_(tokenFor(choice_))
{
    if (!choice_.url.empty()) {
        checkChoice(choice_, token_, currentInstant());
    }
}

void FleetControl::read()
{
    if (choice_.url.empty()) {
        return;
    }
    FleetDialog dialog(choice_, token_);
    std::optional<std::string> problem;
    connect(&dialog, &FleetDialog::failed, this, [&](const std::exception& error) {
        problem = error.what();
        dialog.reject();
    });
    QEventLoop loop;
    connect(&dialog, &QDialog::finished, &loop, &QEventLoop::quit);
    QTimer::singleShot(0, &dialog, &FleetDialog::accept);
    QTimer::singleShot(quickEnoughMilliseconds, &loop, [&dialog] { dialog.show(); });
    loop.exec();
    if (problem) {
        throw Failure(*problem);
    }
    if (dialog.result() == QDialog::Accepted) {
        read_ = dialog.takeHosts();
        keep(dialog);
    }
}

void FleetControl::attach(Workspace& workspace)
{
    connect(&workspace, &Workspace::windowOpened, this, [this, &workspace](MainWindow& window) {
        auto* action = makeAction(window, "openPrometheus", tr("Open &from Prometheus…"));
        connect(action, &QAction::triggered, this, [this, &workspace, &window] { ask(workspace, window); });
        window.addFileAction(action);
    });
    if (!read_.empty()) {
        showFleet(workspace, std::exchange(read_, {}));
    }
}

void FleetControl::ask(Workspace& workspace, MainWindow& window)
{
    if (choice_.url.empty()) {
        choice_.url = Configuration().value(urlKey).toString().toStdString();
        choice_.caFile = Configuration().value(caFileKey).toString().toStdString();
    }
    auto* dialog = new FleetDialog(choice_, token_, &window);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    connect(dialog, &QDialog::accepted, this, [this, dialog, &workspace] {
        keep(*dialog);
        showFleet(workspace, dialog->takeHosts());
    });
    dialog->open();
}

void FleetControl::keep(const FleetDialog& dialog)
{
    choice_ = dialog.choice();
    token_ = dialog.token();
    Configuration settings;
    settings.setValue(urlKey, QString::fromStdString(choice_.url));
    const QString caFile = expandHome(QString::fromStdString(choice_.caFile));
    settings.setValue(caFileKey, caFile.isEmpty() ? caFile : QFileInfo(caFile).absoluteFilePath());
}

} // namespace loadline::ui

#include "ui/prometheus/fleet_control.h"

#include "ui/configuration.h"
#include "ui/launch/launch_request.h"
#include "ui/main_window.h"
#include "ui/prometheus/fleet_dialog.h"
#include "ui/workspace/workspace.h"

#include <QAction>
#include <QEventLoop>
#include <QFileInfo>
#include <QTimer>

namespace loadline::ui {
namespace {

constexpr int quickEnoughMilliseconds = 400;
constexpr auto urlKey = "prometheus/url";
constexpr auto caFileKey = "prometheus/caFile";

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
        auto* action = new QAction(tr("Open &from Prometheus…"), &window);
        action->setObjectName("openPrometheus");
        connect(action, &QAction::triggered, this, [this, &workspace, &window] { ask(workspace, window); });
        window.addFileAction(action);
    });
    if (!read_.empty()) {
        workspace.showStored(std::exchange(read_, {}));
    }
}

void FleetControl::ask(Workspace& workspace, MainWindow& window)
{
    if (choice_.url.empty()) {
        choice_.url = configuration().value(urlKey).toString().toStdString();
        choice_.caFile = configuration().value(caFileKey).toString().toStdString();
    }
    auto* dialog = new FleetDialog(choice_, token_, &window);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    connect(dialog, &QDialog::accepted, this, [this, dialog, &workspace] {
        keep(*dialog);
        workspace.showStored(dialog->takeHosts());
    });
    dialog->open();
}

void FleetControl::keep(const FleetDialog& dialog)
{
    choice_ = dialog.choice();
    token_ = dialog.token();
    QSettings settings = configuration();
    settings.setValue(urlKey, QString::fromStdString(choice_.url));
    const QString caFile = expandHome(QString::fromStdString(choice_.caFile));
    settings.setValue(caFileKey, caFile.isEmpty() ? caFile : QFileInfo(caFile).absoluteFilePath());
}

} // namespace loadline::ui

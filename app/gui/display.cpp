#include "app/gui/display.h"

#include "app/common/messages.h"
#include "app/gui/program.h"
#include "core/model/version.h"
#include "core/platform/system/log.h"
#include "ui/theme/appearance.h"

#include <QApplication>

#include <cstdlib>

namespace loadline {
namespace {

void (*displayLossHandler)() = nullptr;

std::string whyNoDisplay()
{
    std::string settings;
    for (const char* variable : {"QT_QPA_PLATFORM", "WAYLAND_DISPLAY", "DISPLAY"}) {
        if (!qEnvironmentVariableIsEmpty(variable)) {
            settings += (settings.empty() ? "" : ", ") + std::string(variable) + "=" + qgetenv(variable).toStdString();
        }
    }
    const std::string cause = settings.empty() ? "there is no display (DISPLAY and WAYLAND_DISPLAY are not set)"
                                               : "cannot open the display (" + settings + "; --verbose says more)";
    return cause + "; `loadline-cli record` works without one";
}

void logMessage(QtMsgType type, const QMessageLogContext& /*context*/, const QString& message)
{
    const std::string text = "Qt: " + message.toStdString();
    if (type == QtFatalMsg) {
        tellUser(windowProgramName, text);
    } else if (type == QtDebugMsg || type == QtInfoMsg) {
        log::debug(text);
    } else {
        log::fault(text);
    }
    // Qt's X11 and Wayland plugins give only this warning before they exit.
    if (message.contains(u" connection broke")) {
        tellUser(windowProgramName, "the display has gone");
        displayLossHandler();
        log::flush();
        std::_Exit(1);
    }
}

void logMessageWhileOpening(QtMsgType type, const QMessageLogContext& context, const QString& message)
{
    if (type != QtFatalMsg) {
        logMessage(type, context, message);
        return;
    }
    logMessage(QtCriticalMsg, context, message);
    tellUser(windowProgramName, whyNoDisplay());
    std::_Exit(1);
}

} // namespace

std::unique_ptr<QApplication> openDisplay(void (*onLoss)())
{
    displayLossHandler = onLoss;
    // Qt gets no real arguments: it would take options such as -style out of the command to launch.
    static std::string name = windowProgramName;
    static char* arguments[] = {name.data(), nullptr};
    static int count = 1;

    qInstallMessageHandler(logMessageWhileOpening);
    auto application = std::make_unique<QApplication>(count, arguments);
    qInstallMessageHandler(logMessage);
    QApplication::setApplicationVersion(QString::fromUtf8(version()));
    ui::joinDesktop();
    return application;
}

} // namespace loadline

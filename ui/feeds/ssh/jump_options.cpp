#include "ui/feeds/ssh/jump_options.h"

#include "core/platform/process/exec.h"
#include "core/platform/system/log.h"
#include "core/remote/ssh_command.h"

#include <QFile>

namespace loadline::ui {
namespace {

constexpr auto linkFolderVariable = "LOADLINE_SSH_LINKS";
constexpr auto userShellVariable = "LOADLINE_SSH_SHELL";
constexpr auto shellLink = "/shell";
constexpr auto sshLink = "/ssh";

[[noreturn]] void execUserShell(std::vector<std::string> arguments, const QByteArray& folder)
{
    arguments.front() = qgetenv(userShellVariable).toStdString();
    // The commands of "Match exec" come here too, but have no "exec" before them.
    const bool isProxy = arguments.size() == 3 && arguments[2].starts_with("exec ");
    if (const auto line = isProxy ? proxyWithJumpOptions(arguments[2]) : std::nullopt) {
        arguments[2] = *line;
    } else {
        qputenv("SHELL", qgetenv(userShellVariable));
        if (isProxy) {
            qputenv("PATH", folder + ':' + qgetenv("PATH"));
        }
    }
    execOrExit(std::move(arguments));
}

[[noreturn]] void execUserSsh(std::vector<std::string> arguments, const QByteArray& folder)
{
    QByteArrayList path = qgetenv("PATH").split(':');
    path.removeAll(folder);
    qputenv("PATH", path.join(':'));
    qputenv("SHELL", folder + shellLink);
    arguments.front() = "ssh";
    arguments.insert(arguments.begin() + 1, sshOptionsForEveryHop.begin(), sshOptionsForEveryHop.end());
    execOrExit(std::move(arguments));
}

} // namespace

void createJumpLinks(const QString& folder, const QString& program)
{
    for (const char* name : {sshLink, shellLink}) {
        if (QFile file(program); !file.link(folder + name)) {
            log::fault("ssh may become a jump host's master: " + file.errorString().toStdString());
            return;
        }
    }
}

Command withJumpOptions(Command command, const QString& folder)
{
    if (QFile::exists(folder + shellLink)) {
        const std::string links = QFile::encodeName(folder).toStdString();
        const std::string shell = qEnvironmentVariableIsEmpty("SHELL") ? "/bin/sh" : qgetenv("SHELL").toStdString();
        command.environment.insert(command.environment.end(),
                                   {"SHELL=" + links + shellLink, std::string(linkFolderVariable) + "=" + links,
                                    std::string(userShellVariable) + "=" + shell});
    }
    return command;
}

void execForJump(int argc, char** argv)
{
    const QByteArray folder = qgetenv(linkFolderVariable);
    if (argc == 0 || folder.isEmpty()) {
        return;
    }
    const QByteArray name = QByteArray("/") + argv[0];
    if (name.endsWith(shellLink)) {
        execUserShell({argv, argv + argc}, folder);
    }
    if (name.endsWith(sshLink)) {
        execUserSsh({argv, argv + argc}, folder);
    }
}

} // namespace loadline::ui

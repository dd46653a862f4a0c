#include "ui/feeds/ssh/askpass.h"

#include "core/model/text.h"
#include "core/platform/system/log.h"
#include "ui/feeds/ssh/jump_options.h"
#include "ui/theme/text.h"

#include <QCoreApplication>
#include <QDir>
#include <QLocalServer>
#include <QLocalSocket>
#include <QRegularExpression>

#include <cstdio>

namespace loadline::ui {
namespace {

constexpr auto socketVariable = "LOADLINE_ASKPASS_SOCKET";
constexpr qsizetype longestPrompt = 2000;
constexpr qsizetype maxLines = 24;

/// A socket's path has room for about 100 bytes.
QString folderTemplate()
{
    const QString runtime = qEnvironmentVariable("XDG_RUNTIME_DIR");
    const bool usable = runtime.startsWith(u'/') && runtime.size() < 70 && QFileInfo(runtime).isWritable();
    return (usable ? runtime : QDir::tempPath()) + "/loadline-XXXXXX";
}

QString promptText(const QByteArray& bytes)
{
    QStringList lines;
    for (const std::string_view line : split({bytes.constData(), static_cast<std::size_t>(bytes.size())}, '\n')) {
        lines << displayText(trimmed(line));
    }
    return lines.last(std::min(lines.size(), maxLines)).join(u'\n');
}

/// `hint` is SSH_ASKPASS_PROMPT, which ssh does not set for its question about a host key.
SshPrompt::Kind kindOf(const QByteArray& hint, const QString& text)
{
    static const QRegularExpression yesOrNo(R"(\(yes/no(/\[fingerprint\])?\)[?:]$)");
    if (hint == "none") {
        return SshPrompt::Kind::Notice;
    }
    return hint == "confirm" || text.contains(yesOrNo) ? SshPrompt::Kind::YesOrNo : SshPrompt::Kind::Secret;
}

} // namespace

SshPrompt::SshPrompt(Kind promptKind, QString promptText, QLocalSocket& asker)
    : QObject(&asker), kind(promptKind), text(std::move(promptText)), asker_(asker)
{
}

void SshPrompt::answer(const QString& words)
{
    asker_.write(words.toUtf8() + '\n');
    asker_.disconnectFromServer();
}

AskpassServer::AskpassServer(QString program)
    : program_(std::move(program)), folder_(folderTemplate()), server_(new QLocalServer(this))
{
    if (!folder_.isValid() || !server_->listen(folder_.filePath("askpass"))) {
        log::fault("ssh cannot prompt: " +
                   (folder_.isValid() ? server_->errorString() : folder_.errorString()).toStdString());
    }
    if (folder_.isValid()) {
        createJumpLinks(folder_.path(), program_);
    }
    connect(server_, &QLocalServer::newConnection, this, [this] {
        while (QLocalSocket* asker = server_->nextPendingConnection()) {
            connect(asker, &QLocalSocket::disconnected, asker, &QObject::deleteLater);
            connect(asker, &QLocalSocket::readyRead, this, [this, asker] { receive(*asker); });
        }
    });
}

Command AskpassServer::attach(Command command)
{
    lastQuestion_.clear();
    // Without the socket, the desktop's own SSH_ASKPASS may still serve.
    if (server_->isListening()) {
        command.environment = {"SSH_ASKPASS=" + QFile::encodeName(program_).toStdString(), "SSH_ASKPASS_REQUIRE=force",
                               std::string(socketVariable) + "=" +
                                   QFile::encodeName(server_->fullServerName()).toStdString()};
    }
    return folder_.isValid() ? withJumpOptions(std::move(command), folder_.path()) : command;
}

void AskpassServer::receive(QLocalSocket& asker)
{
    if (!asker.canReadLine()) {
        return;
    }
    asker.disconnect(this);
    const QByteArrayList fields = asker.readLine().trimmed().split(' ');
    const QString text = promptText(QByteArray::fromHex(fields.value(1)));
    auto* prompt = new SshPrompt(kindOf(fields.front(), text), text, asker);
    prompt->repeated = std::exchange(lastQuestion_, text) == text;
    emit asked(*prompt);
}

std::optional<int> relayPrompt(int argc, char** argv)
{
    if (argc != 2 || qEnvironmentVariableIsEmpty(socketVariable)) {
        return std::nullopt;
    }
    const QByteArray hint = qgetenv("SSH_ASKPASS_PROMPT");
    const QByteArray request =
        (hint.isEmpty() ? "ask" : hint) + ' ' + QByteArray(argv[1]).right(longestPrompt).toHex() + '\n';
    int count = 1; // Qt must not take the question for an option.
    const QCoreApplication application(count, argv);
    QLocalSocket window;
    window.connectToServer(qEnvironmentVariable(socketVariable));
    if (!window.waitForConnected()) {
        return 1;
    }
    window.write(request);
    while (!window.canReadLine()) {
        if (!window.waitForReadyRead(-1)) {
            return 1;
        }
    }
    return std::fputs(window.readLine().constData(), stdout) >= 0 && std::fflush(stdout) == 0 ? 0 : 1;
}

} // namespace loadline::ui

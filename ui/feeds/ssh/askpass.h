#pragma once

#include "core/platform/ipc/piped_process.h"

#include <QObject>
#include <QTemporaryDir>

class QLocalServer;
class QLocalSocket;

// ssh puts its questions by running the program that SSH_ASKPASS names. That is `loadline` once more, which passes
// each to the window through a socket that only the user can reach.
namespace loadline::ui {

/// One question from ssh. It deletes itself once ssh has its answer, or no longer waits for one.
class SshPrompt final : public QObject {
    Q_OBJECT

public:
    enum class Kind : std::uint8_t {
        Secret,  ///< A password, a passphrase or a one-time code.
        YesOrNo, ///< Such as whether to trust a host key.
        Notice,  ///< Such as to touch a security key. It takes no answer.
    };

    SshPrompt(Kind promptKind, QString promptText, QLocalSocket& asker);

    const Kind kind;
    const QString text;    ///< Plain. The host can have chosen it.
    bool repeated = false; ///< Mostly because the last answer was wrong, which ssh says only on its standard error.

    void answer(const QString& words);

signals:
    /// The user will not answer. Whoever runs ssh must end it: with no answer, it would try an empty password.
    void declined();

private:
    QLocalSocket& asker_;
};

/// Takes the questions of one host's ssh.
class AskpassServer final : public QObject {
    Q_OBJECT

public:
    /// `program` calls relayPrompt() and execForJump().
    explicit AskpassServer(QString program);

    /// Has the ssh in `command` put its questions here, and pass its options on to jump hosts.
    Command attach(Command command);

signals:
    void asked(loadline::ui::SshPrompt& prompt);

private:
    void receive(QLocalSocket& asker);

    QString program_;
    QString lastQuestion_; ///< Since attach().
    QTemporaryDir folder_;
    QLocalServer* server_;
};

/// If ssh has started this program to put a question: prints the window's answer, and gives the exit status.
std::optional<int> relayPrompt(int argc, char** argv);

} // namespace loadline::ui

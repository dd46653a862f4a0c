#pragma once

#include "tests/gui/live_feeds.h"
#include "tests/support/scratch_tree.h"

#include <QCoreApplication>
#include <QFile>
#include <QProcess>

namespace loadline::test {

/// The sshd of tests/support/ssh_server.py. While it lives, `ssh` leads there whatever host it is given.
class SshHost {
public:
    static bool available() { return QFile::exists("/usr/sbin/sshd"); }
    static QString program(const QString& name) { return QCoreApplication::applicationDirPath() + u'/' + name; }

    SshHost()
    {
        server_.setProcessChannelMode(QProcess::ForwardedErrorChannel);
        server_.start(LOADLINE_PYTHON, {"-B", LOADLINE_SSH_SERVER, QString::fromStdString(files.path())});
        awaitReply();
        qputenv("PATH", QByteArray::fromStdString(files.path("/bin:")) + searchPath_);
    }
    SshHost(const SshHost&) = delete;
    SshHost& operator=(const SshHost&) = delete;
    ~SshHost()
    {
        qputenv("PATH", searchPath_);
        server_.closeWriteChannel();
        server_.waitForFinished(timeout);
    }

    void installRecorder() const { files.link("/path/loadline-cli", program("loadline-cli").toStdString()); }
    /// "cut", "stall" or "restore".
    void link(const QByteArray& change)
    {
        server_.write(change + '\n');
        awaitReply();
    }
    QString text(std::string_view file) const
    {
        const auto bytes = files.root().read(file);
        return bytes ? QString::fromStdString(*bytes) : QString();
    }

    const ScratchTree files;

private:
    void awaitReply()
    {
        while (!server_.canReadLine() && server_.waitForReadyRead(timeout)) {
        }
        server_.readLine();
    }

    const QByteArray searchPath_ = qgetenv("PATH");
    QProcess server_;
};

} // namespace loadline::test

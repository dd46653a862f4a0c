#include "core/model/directory.h"
#include "core/platform/system/system.h"
#include "tests/gui/registry.h"
#include "tests/gui/ssh_host.h"
#include "ui/dialogs/connect/connect_dialog.h"
#include "ui/dialogs/connect/recent_hosts.h"
#include "ui/settings/configuration.h"
#include "ui/shell/main_window.h"
#include "ui/shell/ssh_hosts.h"
#include "ui/shell/workspace.h"
#include "ui/widgets/banner.h"

#include <QComboBox>
#include <QDir>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QTest>

using namespace loadline;
using namespace loadline::test;
using namespace loadline::ui;
using namespace std::chrono_literals;

#define WAIT_FOR(condition) QTRY_VERIFY2_WITH_TIMEOUT(condition, qPrintable(situation()), timeout)

class SshTest : public QObject {
    Q_OBJECT

    using Phase = Feed::Link::Phase;

    void open(const std::vector<SshTarget>& targets, const Settings& settings = {.interval = 100ms})
    {
        workspace_ = std::make_unique<Workspace>();
        hosts_ = std::make_unique<SshHosts>(*workspace_, settings,
                                            SshSetup{KeptRecordings::ofUser(), SshHost::program("loadline"), timing_});
        connect(hosts_.get(), &SshHosts::started, this, [this](SshFeed& feed) { feeds_.push_back(&feed); });
        window_ = &hosts_->show(targets);
    }
    SshFeed& feed(std::size_t index = 0) const { return *feeds_.at(index); }
    bool up(std::size_t index = 0) const { return feed(index).link().phase == Phase::Up; }
    QString banner() const { return window_->banner().messages().join(u'\n'); }
    QString situation() const { return feed().link().text + " | " + banner(); }

    QList<QDialog*> prompts() const
    {
        auto dialogs = window_->findChildren<QDialog*>("sshPrompt");
        dialogs.removeIf([](const QDialog* dialog) { return !dialog->isVisible(); });
        return dialogs;
    }
    QString question() const
    {
        return prompts().isEmpty() ? QString() : prompts()[0]->findChild<QLabel*>("question")->text();
    }
    void typeSecret(const QString& secret) const
    {
        auto* field = prompts().at(0)->findChild<QLineEdit*>();
        QCOMPARE(field->echoMode(), QLineEdit::Password);
        QTest::keyClicks(field, secret);
        QTest::keyClick(field, Qt::Key_Return);
    }
    static void click(const QWidget& parent, const QString& text)
    {
        for (QPushButton* button : parent.findChildren<QPushButton*>()) {
            if (button->text().remove(u'&') == text) {
                button->click();
                return;
            }
        }
        QFAIL(qPrintable("there is no button " + text));
    }

    /// From the spool: a letter for each run of the machine's CPU readings, "v" for values and "g" for gaps.
    QString runs(Gap* lastGap = nullptr) const
    {
        QString letters;
        Directory directory;
        for (const auto source = feed().replay()({}); const FramePtr frame = source->next();) {
            directory.update(*frame);
            for (const Sample& sample : frame->samples) {
                const SeriesInfo& series = *directory.series(sample.series);
                if (series.metric->id != "cpu.utilization" || !series.subject.part.empty()) {
                    continue;
                }
                const Gap* gap = sample.reading.gap();
                if (const QChar letter = gap != nullptr ? u'g' : u'v'; !letters.endsWith(letter)) {
                    letters += letter;
                }
                if (gap != nullptr && lastGap != nullptr && lastGap->detail.empty()) {
                    *lastGap = *gap;
                }
            }
        }
        return letters;
    }

    std::unique_ptr<SshHost> host_;
    LinkTiming timing_;
    std::unique_ptr<Workspace> workspace_;
    std::unique_ptr<SshHosts> hosts_;
    std::vector<SshFeed*> feeds_;
    MainWindow* window_ = nullptr;

private slots:
    void initTestCase()
    {
        if (!SshHost::available()) {
            QSKIP("needs sshd");
        }
    }
    void init()
    {
        host_ = std::make_unique<SshHost>();
        timing_ = {.firstRetry = 50ms, .longestRetry = 200ms};
    }
    void cleanup()
    {
        hosts_.reset();
        workspace_.reset();
        feeds_.clear();
        host_.reset();
        Configuration().remove({});
    }

    void theWindowSteersAHostBehindAJumpHost()
    {
        host_->installRecorder();
        open({{.host = "behind"}}, {.interval = 1h});
        std::optional<TaskId> self;
        QList<Pid> watched;
        const QObject context;
        connect(&feed(), &Feed::processListChanged, &context, [&](const ProcessListChanges& changes) {
            for (const ProcessRow& row : changes.changed) {
                self = row.id.id == QCoreApplication::applicationPid() ? row.id : self;
            }
        });
        connect(&feed(), &Feed::frameArrived, &context, [&](const FramePtr& frame) {
            for (const ThreadInfo& thread : frame->threads) {
                watched << thread.process.id;
            }
        });
        WAIT_FOR(self.has_value());
        QCOMPARE(feed().recording().host, hostName());
        QCOMPARE(host_->text("/sshd.log").count("Accepted publickey"), 2);

        feed().request(&Settings::interval, 50ms);
        feed().request(&Settings::watch, {.processes = {*self}, .children = false});
        WAIT_FOR(watched.contains(self->id));
    }

    void aStalledLinkIsAGapAndItsAgentLeaves()
    {
        host_->installRecorder();
        host_->files.write("/home/.profile", "echo $$ >>agents\n");
        timing_ = {.pingEvery = 200ms, .stalledAfter = 3s, .agentTimeout = 4s, .firstRetry = 50ms};
        open({{.host = "gpu7"}});
        WAIT_FOR(runs().endsWith(u'v'));
        const QString agent = "/proc/" + host_->text("/home/agents").trimmed().section(u'\n', -1);
        QVERIFY(QFile::exists(agent + "/exe"));

        host_->link("stall");
        Gap gap;
        WAIT_FOR(runs(&gap).endsWith(u'g'));
        QCOMPARE(gap.reason, GapReason::Late);
        WAIT_FOR(!QFile::exists(agent + "/exe"));
        host_->link("restore");
        WAIT_FOR(runs().endsWith("vgv"));
    }

    void anUnknownHostKeyIsTrustedOnlyOnTheUsersWord()
    {
        host_->installRecorder();
        QProcess keygen;
        keygen.start("ssh-keygen", {"-lf", QString::fromStdString(host_->files.path("/host_key.pub"))});
        QVERIFY(keygen.waitForFinished(timeout));
        const QString fingerprint = keygen.readAll().split(' ').at(1);

        open({{.host = "stranger"}});
        WAIT_FOR(question().contains(fingerprint));
        QTest::keyClick(prompts()[0], Qt::Key_Return);
        WAIT_FOR(banner().contains("Host key verification failed"));
        QVERIFY(!host_->text("/known_hosts").contains("stranger"));

        click(window_->banner(), "Try Again");
        WAIT_FOR(question().contains(fingerprint));
        click(*prompts()[0], "Yes");
        WAIT_FOR(up() && banner().isEmpty());
        QVERIFY(host_->text("/known_hosts").contains("stranger"));
    }

    void aChangedHostKeyIsNamedAndNobodyLogsIn()
    {
        open({{.host = "impostor"}});
        WAIT_FOR(banner().contains("impostor: The login failed: its host key is not the one that ssh knows"));
        QVERIFY(prompts().isEmpty() && !host_->text("/sshd.log").contains("Accepted"));
        QVERIFY(!feed().replay()({})->next());
    }

    void secretsAreAskedForInTurnAndAfterALossOnlyOnRequest()
    {
        host_->installRecorder();
        open({{.host = "locked1"}, {.host = "locked2"}});
        for (const char* secret : {"wrong", "open sesame", "open sesame"}) {
            WAIT_FOR(question().contains("Enter passphrase"));
            QCOMPARE(prompts().size(), 1);
            typeSecret(secret);
        }
        WAIT_FOR(up(0) && up(1) && runs() == "v");

        host_->link("cut");
        host_->link("restore");
        WAIT_FOR(banner().count("log in again") == 2);
        QCOMPARE(window_->banner().messages().size(), 1);
        QVERIFY(prompts().isEmpty());

        click(window_->banner(), "Log In…");
        for (int host = 0; host < 2; ++host) {
            WAIT_FOR(question().contains("Enter passphrase"));
            typeSecret("open sesame");
        }
        WAIT_FOR(up(0) && up(1) && runs() == "vgv");
    }

    void aCancelledPasswordIsNoFailedLogin()
    {
        open({{.host = "password"}});
        WAIT_FOR(question().endsWith("password:"));
        click(*prompts()[0], "Cancel");
        WAIT_FOR(banner() == "password: The login was cancelled.");
        WAIT_FOR(host_->text("/sshd.log").contains("Connection closed"));
        QVERIFY(prompts().isEmpty() && !host_->text("/sshd.log").contains("Failed"));
    }

    void aKeyThatIsNoLongerAcceptedIsTriedOnce()
    {
        host_->installRecorder();
        host_->files.write("/config", "PasswordAuthentication no\n" + host_->text("/config").toStdString());
        open({{.host = "gpu7"}});
        WAIT_FOR(up());
        host_->files.write("/authorized_keys", "");
        host_->link("cut");
        host_->link("restore");
        WAIT_FOR(banner().contains("Permission denied"));
        QCOMPARE(feed().obstacle().kind, SshFeed::Obstacle::Kind::Other); // Only a link that is given up has one.
        QTest::qWait(500);                                                // Long enough for two more tries.
        QCOMPARE(host_->text("/sshd.log").count("by authenticating user"), 1);
    }

    void aMissingRecorderIsCopiedOnlyOnRequest()
    {
        host_->files.write("/home/.profile", "printf 'Welcome'\n");
        open({{.host = "gpu7"}});
        WAIT_FOR(banner().startsWith("gpu7: The host has no loadline-cli."));
        QVERIFY(!host_->files.root().exists("/home/.local"));
        click(window_->banner(), "Copy Recorder");
        WAIT_FOR(runs() == "v" && banner().isEmpty());
        QCOMPARE(host_->files.root().list("/home/.local/share/loadline")->size(), 1U);
    }

    void theRecordersPathCanBeSetAndIsRemembered()
    {
        host_->files.link("/home/my tools/recorder", SshHost::program("loadline-cli").toStdString());
        open({{.host = "gpu7", .recorder = "/nowhere"}});
        WAIT_FOR(banner().startsWith("gpu7: The host has no /nowhere."));
        click(window_->banner(), "Set Path…");
        auto* path = window_->findChild<ConnectDialog*>()->findChild<QLineEdit*>("recorder");
        QTest::keyClicks(path, "~/my tools/recorder");
        QTest::keyClick(path, Qt::Key_Return);
        WAIT_FOR(up() && recorderLastUsedOn("gpu7") == "~/my tools/recorder");
    }

    void aProcessThatTheHostLacksIsNamedAndCanBeDropped()
    {
        host_->installRecorder();
        open({{.host = "gpu7"}}, {.watch = {.processes = {{.id = 4194305}}}});
        WAIT_FOR(banner().contains("4194305"));
        click(window_->banner(), "Drop --pid and --device");
        WAIT_FOR(up());
    }

    void theDialogAddsHostsToTheTimelineAndRefusesWhatIsNone()
    {
        host_->installRecorder();
        open({{.host = "gpu7"}});
        feed().request(&Settings::interval, 2s);
        window_->findChild<QAction*>("connect")->trigger();
        auto* dialog = window_->findChild<ConnectDialog*>();
        const auto enter = [dialog](const QString& hosts) {
            dialog->findChild<QComboBox*>("hosts")->setEditText(hosts);
            dialog->accept();
            return dialog->isVisible() ? dialog->findChild<QLabel*>("connectProblem")->text() : QString();
        };
        QVERIFY(enter("").contains("empty"));
        QVERIFY(enter("gpu8 -oProxyCommand=true").contains("starts with '-'"));
        QVERIFY(enter("gpu8 gpu7").contains("gpu7 is on this timeline already"));
        QCOMPARE(feeds_.size(), 1U);

        QCOMPARE(enter(" gpu8  gpu9 "), QString());
        WAIT_FOR(up(0) && up(1) && up(2));
        QCOMPARE(workspace_->windows().size(), 1U);
        QVERIFY(feed(2).recording().start == feed(0).recording().start);
        QVERIFY(feed(2).settings().interval == 2s);
    }
};

LOADLINE_REGISTER_TEST(SshTest)
#include "ssh_test.moc"

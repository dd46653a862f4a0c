#include "core/collect/process/identify.h"
#include "core/formats/capture/spool.h"
#include "core/platform/system/interceptor.h"
#include "tests/gui/live_feeds.h"
#include "tests/gui/registry.h"
#include "tests/support/scratch_tree.h"
#include "ui/dialogs/launch/job_page.h"
#include "ui/dialogs/launch/launch_control.h"
#include "ui/dialogs/launch/launch_dialog.h"
#include "ui/dialogs/launch/launched_job.h"
#include "ui/dialogs/launch/output_pane.h"
#include "ui/settings/preferences.h"
#include "ui/shell/main_window.h"
#include "ui/shell/workspace.h"
#include "ui/widgets/log_view.h"

#include <QApplication>
#include <QComboBox>
#include <QDir>
#include <QLabel>
#include <QLineEdit>
#include <QMessageBox>
#include <QPushButton>
#include <QTabBar>
#include <QTest>
#include <QThread>

#include <csignal>
#include <set>

#include <fcntl.h>
#include <unistd.h>

using namespace loadline;
using namespace loadline::test;
using namespace loadline::ui;
using namespace std::chrono_literals;

namespace {

/// Before anything else, as in the program.
const Launcher launcher = prepareProcess();

constexpr auto deafJob = "sh -c 'trap \"\" TERM; echo ready; exec sleep 600'";

bool isAlive(Pid pid)
{
    const auto stat = readProcStat(FileRoot(), pid);
    return stat && !stat->exited();
}

} // namespace

/// Counts the listings of /proc, and changes nothing.
struct ProcScans final : Interceptor {
    std::atomic<int> onGuiThread = 0;
    std::atomic<int> elsewhere = 0;

    Result<std::vector<std::string>> list(std::string_view path, Call<std::vector<std::string>> call) override
    {
        (QThread::currentThread() == qApp->thread() ? onGuiThread : elsewhere) += path == "/proc" ? 1 : 0;
        return call();
    }
    Result<std::string> text(std::string_view, std::string_view, Call<std::string> call) override { return call(); }
    Result<File> open(std::string_view, Call<File> call) override { return call(); }
    Result<std::string> textOf(std::string_view, const File&, Call<std::string> call) override { return call(); }
    Result<File> openCounter(const PerfEvent&, Call<File> call) override { return call(); }
    Result<PerfCount> count(const File&, Call<PerfCount> call) override { return call(); }
};

class LaunchTest : public QObject {
    Q_OBJECT

    std::unique_ptr<LiveFeed> feed_;
    std::unique_ptr<MainWindow> window_;
    std::set<Pid> watched_;

    template <typename Widget>
    Widget* shown(const QString& name = {}) const
    {
        const auto all = window_->findChildren<Widget*>(name);
        const auto found = std::ranges::find_if(all, &QWidget::isVisible);
        return found != all.end() ? *found : nullptr;
    }

    void click(const QString& name) const
    {
        QTRY_VERIFY_WITH_TIMEOUT(shown<QAbstractButton>(name), timeout);
        QTest::mouseClick(shown<QAbstractButton>(name), Qt::LeftButton);
    }

    void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {}) const
    {
        window_->activateWindow();
        QVERIFY(QTest::qWaitForWindowActive(window_.get()));
        QTest::keyClick(window_.get(), key, modifiers);
    }

    void launch(const QString& command, const QString& folder = {}, const QString& environment = {}) const
    {
        if (shown<LaunchDialog>() == nullptr) {
            press(Qt::Key_R, Qt::ControlModifier);
        }
        shown<QLineEdit>("folder")->setText(folder);
        shown<QPlainTextEdit>("environment")->setPlainText(environment);
        shown<QLineEdit>("command")->selectAll();
        QTest::keyClicks(shown<QLineEdit>("command"), command);
        QTest::keyClick(shown<QLineEdit>("command"), Qt::Key_Return);
        QCoreApplication::processEvents();
    }

    LaunchedJob& job() const { return shown<JobPage>()->job(); }
    QString output() const { return shown<LogView>()->toPlainText(); }
    QString state() const { return shown<QLabel>("jobState")->text(); }

private slots:
    void init()
    {
        feed_ = startLiveFeed({.interval = 100ms});
        window_ = std::make_unique<MainWindow>(*feed_);
        const auto identify = [](Pid pid) { return readProcStat(FileRoot(), pid)->id; };
        window_->launches()->enable({launcher, identify, [this] { feed_->hurry(); }});
        connect(feed_.get(), &Feed::frameArrived, this, [this](const FramePtr& frame) {
            for (const ProcessInfo& process : frame->processes) {
                if (process.watched) {
                    watched_.insert(process.id.id);
                }
            }
        });
        window_->show();
    }

    void cleanup()
    {
        for (LaunchedJob* each : window_->findChildren<LaunchedJob*>()) {
            each->kill();
        }
        window_.reset();
        feed_.reset();
        RecentLaunches::removeFile();
    }

    void theRecordingIsListedUnderItsLastLaunchWithNoSecret()
    {
        const auto listedNote = [this] {
            const std::vector<KeptRecording> all = KeptRecordings::ofUser().list();
            const auto own = std::ranges::find(all, feed_->spoolPath(), &KeptRecording::path);
            return own == all.end() ? RecordingNote() : own->note;
        };
        launch("sleep 600");
        LaunchedJob& first = job();
        QTRY_VERIFY_WITH_TIMEOUT((listedNote() == RecordingNote{"sleep 600", std::nullopt}), timeout);
        launch("false --api-key 'hunter 2'");
        QTRY_VERIFY_WITH_TIMEOUT((listedNote() == RecordingNote{"false --api-key ***", 1}), timeout);
        first.kill();
        QTRY_VERIFY_WITH_TIMEOUT(first.ending().has_value(), timeout);
        window_.reset();
        feed_.reset();
        Spool::closeAll();
        QVERIFY((KeptRecordings::ofUser().list().front().note == RecordingNote{"false --api-key ***", 1}));
        init();
    }

    void aCommandRunsInItsFolderAndEnvironmentAndCanRunAgain()
    {
        const ScratchTree tree;
        tree.write("/bin/job", "echo \"$1 $GREETING\"; /bin/pwd >&2; exit 3");
        QFile::setPermissions(tree.path("/bin/job").c_str(), QFile::ReadOwner | QFile::ExeOwner);
        const QString folder = QDir(tree.path().c_str()).canonicalPath();
        launch("job '<b>a;  b'", folder, "GREETING=hello\nPATH=bin");
        QVERIFY(!shown<LaunchDialog>());
        QTRY_VERIFY_WITH_TIMEOUT(state().startsWith("Exited with status 3"), timeout);
        QCOMPARE(output(), "<b>a;  b hello\n" + folder + "\n");
        QCOMPARE(shown<QAbstractButton>("launchSummary")->text(), "Launched: 1 failed or stopped");
        const QString log = shown<QLineEdit>("logPath")->text();
        QCOMPARE(QFileInfo(log).size(), output().size());
        QVERIFY(!QFile::permissions(log).testAnyFlags(QFile::ReadGroup | QFile::ReadOther));

        click("runAgain");
        QTRY_VERIFY_WITH_TIMEOUT(job().logPath() != log && output().contains("hello"), timeout);
        QCOMPARE(shown<OutputPane>()->count(), 1);
        click("closeJob");
        QVERIFY(!shown<OutputPane>());
        QVERIFY(QFile::exists(log));
    }

    void aJobInheritsNothingThatTiesItToTheWindow()
    {
        const File leaky(open("/dev/null", O_RDONLY));
        launch("sleep 600");
        const QString folder = QString("/proc/%1/").arg(job().pid());
        QCOMPARE(getsid(job().pid()), job().pid());
        QCOMPARE(QFile::symLinkTarget(folder + "fd/0"), "/dev/null");
        QTRY_COMPARE_WITH_TIMEOUT(FileRoot().listNumbered((folder + "fd").toStdString())->size(), 3U, timeout);
        const auto status = QString::fromStdString(*FileRoot().read((folder + "status").toStdString()));
        QVERIFY(status.contains(QRegularExpression("SigBlk:\t0+\nSigIgn:\t0+\n")));
    }

    void aMistakeIsNamedAndNothingTypedIsLost()
    {
        const auto problem = [this] { return shown<QLabel>("launchProblem")->text(); };
        launch("no-such-program 1");
        QVERIFY(problem().contains("no-such-program: command not found"));
        QCOMPARE(shown<QLineEdit>("command")->text(), "no-such-program 1");
        launch("true", "/no/such/folder");
        QCOMPARE(problem(), "The folder /no/such/folder does not exist.");
        launch("true", "/", "A=1\nB");
        QVERIFY(problem().startsWith("Line 2 of the environment"));
        QCOMPARE(shown<QPlainTextEdit>("environment")->toPlainText(), "A=1\nB");
        launch("true | cat");
        QVERIFY(problem().startsWith("“|” needs a shell"));
        QCOMPARE(shown<QLineEdit>("command")->selectedText(), "|");
        QVERIFY(!shown<OutputPane>());
        QVERIFY(RecentLaunches().all().isEmpty());
    }

    void descendantsAreWatchedAndStoppedEvenAfterTheirParent()
    {
        static ProcScans scans;
        Interception<Interceptor>::install(scans);
        launch("sh -c 'sleep 600 & echo $!; wait'");
        QTRY_VERIFY_WITH_TIMEOUT(output().endsWith('\n'), timeout);
        const Pid child = output().toInt();
        QTRY_VERIFY_WITH_TIMEOUT(watched_.contains(child) && watched_.contains(job().pid()), timeout);
        ::kill(job().pid(), SIGUSR1);
        QTRY_COMPARE_WITH_TIMEOUT(state(), "Ended by SIGUSR1; processes that it started still run", timeout);
        click("stopJob");
        QTRY_VERIFY_WITH_TIMEOUT(!state().contains("still run"), timeout);
        QVERIFY(!isAlive(child));
        QVERIFY(scans.elsewhere > 0);
        QCOMPARE(scans.onGuiThread.load(), 0);
    }

    void oneOfSeveralCanBeKilledOnceItHasIgnoredStop()
    {
        launch("sleep 600");
        const Pid other = job().pid();
        launch(deafJob);
        QTRY_COMPARE_WITH_TIMEOUT(output(), "ready\n", timeout);
        QVERIFY(!shown<QPushButton>("killJob"));
        click("stopJob");
        QCOMPARE(state(), "Asked to stop");
        click("killJob");
        QTRY_VERIFY_WITH_TIMEOUT(state().startsWith("Ended by SIGKILL"), timeout);
        QTabBar* tabs = shown<OutputPane>()->tabBar();
        QCOMPARE(tabs->tabText(1), "sh · SIGKILL");
        QTest::mouseClick(tabs, Qt::LeftButton, {}, tabs->tabRect(0).center());
        QCOMPARE(state(), "Running");
        QVERIFY(isAlive(other));
        press(Qt::Key_F7);
        QVERIFY(!shown<OutputPane>());
        click("launchSummary");
        QVERIFY(shown<OutputPane>());
    }

    void recentLaunchesFillTheDialogAndCanBeForgotten()
    {
        launch("true 1", "/", "A=1");
        launch("true 2");
        QCOMPARE(RecentLaunches().all().size(), 2);
        press(Qt::Key_R, Qt::ControlModifier);
        QCOMPARE(shown<QLineEdit>("command")->text(), "true 2");
        QTest::keyClick(shown<QComboBox>("recentLaunches"), Qt::Key_Down);
        QCOMPARE(shown<QLineEdit>("command")->text(), "true 1");
        QCOMPARE(shown<QLineEdit>("folder")->text(), "/");
        QCOMPARE(shown<QPlainTextEdit>("environment")->toPlainText(), "A=1");
        click("forgetLaunches");
        QVERIFY(!QFile::exists(RecentLaunches::filePath()));

        feed_->request(&Settings::commandLines, false);
        launch("true --password hush");
        QVERIFY(shown<OutputPane>()->count() == 3 && !QFile::exists(RecentLaunches::filePath()));
    }

    void thePreferenceToLeaveCommandLinesOutRemovesThoseKept()
    {
        launch("true");
        QVERIFY(QFile::exists(RecentLaunches::filePath()));
        const auto restore = qScopeGuard([before = Preferences::load()] { before.store(); });
        Preferences{.commandLines = false}.store();
        Workspace workspace;
        workspace.showLive(startLiveFeed({}));
        QVERIFY(!QFile::exists(RecentLaunches::filePath()));
    }

    void theStateStaysReadableWhenTheThemeChanges()
    {
        launch("sleep 600");
        const auto restore = qScopeGuard([before = QApplication::palette()] { QApplication::setPalette(before); });
        const auto isLight = [this] { return shown<QLabel>("jobState")->palette().windowText().color().value() > 128; };
        QApplication::setPalette(QPalette(QColor(0x202020)));
        QTRY_VERIFY(isLight());
        QApplication::setPalette(QPalette(QColor(0xf0f0f0)));
        QTRY_VERIFY(!isLight());
    }

    void closingCanBeCancelledOrLeaveTheJobRunning()
    {
        launch("sleep 600");
        const Pid pid = job().pid();
        for (const Qt::Key key : {Qt::Key_W, Qt::Key_Q}) {
            press(key, Qt::ControlModifier);
            QVERIFY(shown<QMessageBox>()->text().contains(QString("sleep (PID %1)").arg(pid)));
            QTest::keyClick(shown<QMessageBox>(), Qt::Key_Escape);
            QTRY_VERIFY_WITH_TIMEOUT(!shown<QMessageBox>(), timeout);
            QVERIFY(window_->isVisible());
        }
        window_->close();
        click("leaveRunning");
        QTRY_VERIFY_WITH_TIMEOUT(!window_->isVisible(), timeout);
        QVERIFY(isAlive(pid));
    }

    void quittingStopsTheJobAndThenClosesEveryWindow()
    {
        QWidget another;
        another.show();
        launch("sleep 600");
        const Pid pid = job().pid();
        press(Qt::Key_Q, Qt::ControlModifier);
        QVERIFY(another.isVisible());
        click("stopAndClose");
        QTRY_VERIFY_WITH_TIMEOUT(!window_->isVisible() && !another.isVisible(), timeout);
        QVERIFY(!isAlive(pid));
    }

    void closingKillsOnlyWhenToldTo()
    {
        launch(deafJob);
        QTRY_COMPARE_WITH_TIMEOUT(output(), "ready\n", timeout);
        const Pid pid = job().pid();
        window_->close();
        click("stopAndClose");
        QTRY_VERIFY_WITH_TIMEOUT(shown<QPushButton>("killAndClose"), timeout);
        QVERIFY(isAlive(pid) && window_->isVisible());
        click("killAndClose");
        QTRY_VERIFY_WITH_TIMEOUT(!window_->isVisible() && !isAlive(pid), timeout);
    }

    void closingAsksNothingOnceTheJobHasEnded()
    {
        launch("true");
        QTRY_VERIFY_WITH_TIMEOUT(state().startsWith("Exited with status 0"), timeout);
        QVERIFY(window_->close());
    }
};

LOADLINE_REGISTER_TEST(LaunchTest)
#include "launch_test.moc"

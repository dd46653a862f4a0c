#include "core/collect/process/identify.h"
#include "core/formats/export.h"
#include "core/formats/open_recording.h"
#include "tests/gui/live_feeds.h"
#include "tests/gui/pointer.h"
#include "tests/gui/registry.h"
#include "tests/support/scratch_tree.h"
#include "tests/support/string_sink.h"
#include "ui/dialogs/alerts/alert_control.h"
#include "ui/dialogs/alerts/alert_store.h"
#include "ui/dialogs/alerts/alerts_dialog.h"
#include "ui/dialogs/alerts/notifier.h"
#include "ui/settings/configuration.h"
#include "ui/shell/main_window.h"
#include "ui/widgets/banner.h"

#include <QApplication>
#include <QComboBox>
#include <QDateTime>
#include <QDialogButtonBox>
#include <QLabel>
#include <QLineEdit>
#include <QListWidget>
#include <QMenu>
#include <QProcess>
#include <QPushButton>
#include <QtDBus/QDBusConnection>
#include <QtDBus/QDBusMessage>
#include <QtDBus/QDBusVirtualObject>

using namespace loadline;
using namespace loadline::test;
using namespace loadline::ui;
using namespace std::chrono_literals;

namespace {

/// One GPU of 100 bytes, with a frame for each second.
class GpuFeed final : public Feed {
public:
    GpuFeed() : Feed({}) {}

    Abilities abilities() const override { return {.live = true, .steering = true}; }
    const Recording& recording() const override { return recording_; }
    void start() override {}
    Replay replay() const override { return {}; }
    void mark(const QString& label, Event::Kind kind) override
    {
        (kind == Event::Kind::Alert ? alerts : markers) << label;
    }
    void use(double bytes, int seconds)
    {
        for (int second = 0; second < seconds; ++second) {
            Frame frame{.time = now_ += 1s, .samples = {{0, 1s, bytes}, {1, 1s, 100}}};
            if (now_ == 1s) {
                frame.devices = {{.id = "GPU-a", .name = "A100"}};
                frame.series = {{0, &metric("gpu.memory.used"), {.device = "GPU-a"}},
                                {1, &metric("gpu.memory.total"), {.device = "GPU-a"}}};
            }
            emit frameArrived(std::make_shared<const Frame>(frame));
        }
    }

    QStringList markers;
    QStringList alerts;

private:
    void steer(const Settings& /*settings*/) override {}

    Recording recording_;
    Nanoseconds now_{};
};

/// A session bus of the test's own, which can start no service. With serve(), a stand-in for the desktop's is on it.
class PrivateDesktop final : public QDBusVirtualObject {
public:
    PrivateDesktop()
    {
        const std::string address = "unix:path=" + folder_.path("/bus");
        folder_.write("/bus.conf", "<busconfig><type>session</type><listen>" + address +
                                       "</listen><policy context='default'><allow own='*'/>"
                                       "<allow send_destination='*'/><allow receive_sender='*'/></policy></busconfig>");
        daemon_.start("dbus-daemon", {"--nofork", "--print-address",
                                      QString::fromStdString("--config-file=" + folder_.path("/bus.conf"))});
        started = daemon_.waitForReadyRead(timeout);
        qputenv(variable, QByteArray::fromStdString(address));
    }
    ~PrivateDesktop() override
    {
        QDBusConnection(name).unregisterObject(path);
        QDBusConnection::disconnectFromBus(name);
        daemon_.kill();
        daemon_.waitForFinished(timeout);
        qputenv(variable, before_);
    }

    bool serve()
    {
        QDBusConnection bus = QDBusConnection::connectToBus(qEnvironmentVariable(variable), name);
        return bus.registerVirtualObject(path, this) && bus.registerService(name);
    }
    QString introspect(const QString& /*path*/) const override { return {}; }
    bool handleMessage(const QDBusMessage& message, const QDBusConnection& bus) override
    {
        // This may be QtDBus's own thread.
        QMetaObject::invokeMethod(
            this,
            [this, message, bus] {
                if (message.member() == "GetCapabilities") {
                    bus.send(message.createReply(capabilities));
                } else if (message.interface() == name && message.member() == "Notify") {
                    notifications << message;
                    bus.send(refusing ? message.createErrorReply(QDBusError::Failed, "no") : message.createReply(1U));
                }
            },
            Qt::QueuedConnection);
        return true;
    }

    bool started = false;
    bool refusing = false;
    QStringList capabilities{"body", "body-markup"};
    QList<QDBusMessage> notifications;

private:
    static constexpr auto variable = "DBUS_SESSION_BUS_ADDRESS";
    static constexpr auto name = "org.freedesktop.Notifications";
    static constexpr auto path = "/org/freedesktop/Notifications";

    QByteArray before_ = qgetenv(variable);
    ScratchTree folder_;
    QProcess daemon_;
};

bool activate(QWidget& window)
{
    window.show();
    window.activateWindow();
    return QTest::qWaitForWindowActive(&window, timeout);
}

void retype(const QWidget& parent, const char* name, const QString& text)
{
    auto* field = parent.findChild<QWidget*>(name);
    QTest::keyClick(field, Qt::Key_A, Qt::ControlModifier);
    QTest::keyClicks(field, text);
}

QString csvOf(const OpenFrames& open)
{
    StringSink csv;
    exportRecording(open, csv, {});
    return QString::fromStdString(csv.bytes);
}

} // namespace

class AlertsTest : public QObject {
    Q_OBJECT

private slots:
    void cleanup() { Configuration().remove("alerts"); }

    void keysAndTheButtonNameAMarker()
    {
        GpuFeed feed;
        MainWindow window(feed);
        QVERIFY(activate(window));
        auto* name = window.findChild<QLineEdit*>("markerName");
        QVERIFY(!name->isVisible());

        QTest::keyClick(&window, Qt::Key_M, Qt::ControlModifier);
        QVERIFY(name->hasFocus());
        QCOMPARE(name->selectedText(), "Marker 1");
        QTest::keyClick(name, Qt::Key_Return);
        QVERIFY(!name->isVisible());

        QTest::keyClick(QApplication::focusWidget(), Qt::Key_M);
        QCOMPARE(name->selectedText(), "Marker 2");
        QTest::keyClick(name, Qt::Key_Escape);
        QVERIFY(!name->isVisible());

        clickButton(window, "Mark");
        QCOMPARE(name->selectedText(), "Marker 2");
        QTest::keyClicks(name, "warm-up done");
        clickButton(*name->parentWidget(), "Add");
        QCOMPARE(feed.markers, (QStringList{"Marker 1", "warm-up done"}));
    }

    void aMarkerDoesNotWaitForALongIntervalAndReachesCapturesAndCsv()
    {
        const auto feed = startLiveFeed({.interval = 1h});
        std::vector<Event> events;
        int frames = 0;
        connect(feed.get(), &Feed::frameArrived, this, [&](const FramePtr& frame) {
            ++frames;
            std::ranges::copy(frame->events, std::back_inserter(events));
        });
        QTRY_VERIFY_WITH_TIMEOUT(frames > 0, timeout);
        feed->mark("époque 2, \"best\"", Event::Kind::Marker);
        QTRY_VERIFY_WITH_TIMEOUT(std::ranges::count(events, Event::Kind::Marker, &Event::kind) == 1, timeout);

        const QString row = "event.marker,,,\"époque 2, \"\"best\"\"\"\n";
        QVERIFY(csvOf(feed->replay()).contains(row));
        StringSink capture;
        QVERIFY(feed->saver(true)(capture, {}, [](double) {}));
        const ScratchTree tree;
        tree.write("/run.loadline", capture.bytes);
        QVERIFY(csvOf([&](Nanoseconds) { return openRecording(tree.path("/run.loadline")); }).contains(row));
    }

    void theDialogEditsValidatesAndKeepsRules()
    {
        GpuFeed feed;
        MainWindow window(feed);
        feed.use(50, 1);
        QVERIFY(activate(window));
        QTest::keyClick(&window, Qt::Key_A, Qt::ControlModifier | Qt::ShiftModifier);
        auto* dialog = window.findChild<AlertsDialog*>();
        QVERIFY(dialog && activate(*dialog));
        auto* list = dialog->findChild<QListWidget*>();
        const auto* verdict = dialog->findChild<QLabel*>("verdict");
        auto* ok = dialog->findChild<QDialogButtonBox*>()->button(QDialogButtonBox::Ok);
        QCOMPARE(list->count(), 3);
        QCOMPARE(list->item(1)->text(), "GPU idle: gpu.utilization below 5 % for 5 min");

        QTest::keyClick(list, Qt::Key_Space);
        QCOMPARE(verdict->text(), "Series covered now: 1.");
        for (const auto& [field, wrong, message, right] : {std::tuple{"threshold", "100", "never above 100 %", "80,5"},
                                                           {"threshold", "lots", "must be a number", "80,5"},
                                                           {"hold", "soon", "like 30s", "2s"}}) {
            retype(*dialog, field, wrong);
            QVERIFY2(verdict->text().contains(message), qPrintable(verdict->text()));
            QVERIFY(!ok->isEnabled());
            retype(*dialog, field, right);
        }
        QTest::keyClick(dialog->findChild<QComboBox*>("device"), Qt::Key_Down);
        QCOMPARE(list->item(0)->text(),
                 "GPU memory nearly full: gpu.memory.used above 80.5 % of the limit for 2 s, on GPU 0");

        QTest::mouseClick(list->viewport(), Qt::LeftButton, {}, list->visualItemRect(list->item(1)).center());
        clickButton(*dialog, "&Remove");
        QCOMPARE(dialog->findChild<QLineEdit*>("name")->text(), "End of a job");

        auto* menu = dialog->findChild<QMenu*>();
        menu->popup({});
        QTest::keyClick(menu, Qt::Key_T);
        retype(*dialog, "metric", "process.memory.rs");
        QVERIFY(verdict->text().startsWith("There is no such metric"));
        QTest::keyClicks(dialog->findChild<QComboBox*>("metric"), "s");
        QTest::keyClick(dialog->findChild<QComboBox*>("unit"), Qt::Key_Down);
        retype(*dialog, "threshold", "1.5");
        retype(*dialog, "process", "python*");
        QCOMPARE(list->item(2)->text(), "process.memory.rss above 1.5 GiB for 30 s, in python*");

        const std::vector<AlertRule> edited = dialog->rules();
        QTest::mouseClick(ok, Qt::LeftButton);
        QVERIFY(loadAlertRules().rules == edited);
        QVERIFY(edited.at(0).enabled && !edited.at(1).enabled);
        feed.use(81, 3);
        QTRY_COMPARE_WITH_TIMEOUT(feed.alerts.size(), 1, timeout);
    }

    void aDamagedRuleIsLeftOutAndReported()
    {
        QVERIFY(storeAlertRules(alertPresets()));
        Configuration().setValue("alerts/2/metric", "gpu.nonsense");
        Configuration().setValue("alerts/size", "many");
        QVERIFY((loadAlertRules().rules == std::vector{alertPresets()[0], alertPresets()[2]}));
        GpuFeed feed;
        const MainWindow window(feed);
        QVERIFY(window.banner().messages().value(0).endsWith("1 of 3."));
        QVERIFY(storeAlertRules({}));
        QVERIFY(loadAlertRules().rules.empty());
    }

    void anAlertReachesTheDesktopWhileTheWindowIsMinimisedAndPaused()
    {
        PrivateDesktop desktop;
        QVERIFY(desktop.started && desktop.serve());
        QVERIFY(storeAlertRules(alertPresets()));
        GpuFeed feed;
        MainWindow window(feed);
        window.findChild<QAction*>("pause")->trigger();
        window.showMinimized();
        feed.use(97, 6);
        QTRY_COMPARE_WITH_TIMEOUT(desktop.notifications.size(), 1, timeout);
        QCOMPARE(desktop.notifications[0].signature(), "susssasa{sv}i");
        QCOMPARE(desktop.notifications[0].arguments().at(3), "GPU memory nearly full");
        QCOMPARE(desktop.notifications[0].arguments().at(4), "GPU 0 at 97 %, above 95 % of the limit for 5 s");
        QCOMPARE(feed.alerts, QStringList{"GPU memory nearly full: GPU 0 at 97 %, above 95 % of the limit for 5 s"});
        QVERIFY(window.banner().messages().isEmpty());
    }

    void textIsEscapedOnlyForAServiceThatReadsMarkup()
    {
        PrivateDesktop desktop;
        QVERIFY(desktop.started);
        Notifier notifier;
        int failures = 0;
        const auto notify = [&] { notifier.notify("a<b", "<b>x</b> & y", [&] { ++failures; }); };
        notify();
        QTRY_COMPARE_WITH_TIMEOUT(failures, 1, timeout);

        QVERIFY(desktop.serve());
        notify();
        QTRY_COMPARE_WITH_TIMEOUT(desktop.notifications.size(), 1, timeout);
        QCOMPARE(desktop.notifications[0].arguments().at(3), "a<b");
        QCOMPARE(desktop.notifications[0].arguments().at(4), "&lt;b&gt;x&lt;/b&gt; &amp; y");

        desktop.capabilities = QStringList{"body"};
        desktop.refusing = true;
        notify();
        QTRY_COMPARE_WITH_TIMEOUT(failures, 2, timeout);
        QCOMPARE(desktop.notifications.at(1).arguments().at(4), "<b>x</b> & y");
    }

    void framesThatArriveAtOnceMakeOneAlertWhichTheBannerShowsWithoutABus()
    {
        QVERIFY(storeAlertRules(alertPresets()));
        GpuFeed feed;
        Banner banner;
        const Session session({&feed});
        const AlertControl alerts(session, banner);
        for (int spike = 0; spike < 20; ++spike) {
            feed.use(99, 60);
            feed.use(10, 60);
        }
        QTRY_COMPARE_WITH_TIMEOUT(banner.messages().size(), 1, timeout);
        QVERIFY(banner.messages()[0].contains("GPU 0 at 99 % and 17 more"));
        QCOMPARE(feed.alerts.size(), 1);
        QVERIFY(feed.alerts[0].endsWith(QDateTime::fromSecsSinceEpoch(6).toString("'(from' HH:mm:ss 'on)'")));
    }

    void theEndOfARealProcessLeavesAnAlert()
    {
        QVERIFY(storeAlertRules(alertPresets()));
        QProcess job;
        job.start("cat", {});
        QVERIFY(job.waitForStarted(timeout));
        const auto pid = static_cast<Pid>(job.processId());
        const TaskId id = requireProcess(FileRoot(), pid);
        const auto feed = startLiveFeed({.watch = {.processes = {id}}, .interval = 50ms});
        Banner banner;
        const Session session({feed.get()});
        const AlertControl alerts(session, banner);
        job.closeWriteChannel();
        const QString marker = QString(",alert,event.marker,,,End of a job: cat (%1) ended").arg(pid);
        QTRY_VERIFY_WITH_TIMEOUT(csvOf(feed->replay()).contains(marker), timeout);
    }
};

LOADLINE_REGISTER_TEST(AlertsTest)
#include "alerts_test.moc"

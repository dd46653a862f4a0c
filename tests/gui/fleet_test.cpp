#include "ui/shell/fleet_control.h"

#include "tests/gui/registry.h"
#include "tests/gui/timeout.h"
#include "ui/dialogs/fleet_dialog.h"
#include "ui/settings/configuration.h"
#include "ui/shell/live_indicator.h"
#include "ui/shell/main_window.h"
#include "ui/shell/workspace.h"

#include <QAction>
#include <QFile>
#include <QLabel>
#include <QLineEdit>
#include <QListWidget>
#include <QPushButton>
#include <QSignalSpy>
#include <QTcpServer>
#include <QTcpSocket>
#include <QTest>

using namespace loadline;
using namespace loadline::ui;
using namespace std::chrono_literals;
using test::timeout;

namespace {

constexpr auto secret = "s3cret-t0ken-of-the-test";

QByteArray http(const QByteArray& status, const QByteArray& body)
{
    return "HTTP/1.1 " + status + "\r\nConnection: close\r\nContent-Length: " + QByteArray::number(body.size()) +
           "\r\n\r\n" + body;
}

const QByteArray twoHosts = http("200 OK", R"({"status":"success","data":{"resultType":"matrix","result":[
    {"metric":{"nodename":"<b>node1","instance":"a:1"},"values":[[1,"1"]]},
    {"metric":{"nodename":"node2","instance":"b:1"},"values":[[1,"1"]]}]}})");

/// Gives every query the same answer; with none, it keeps the client waiting.
class Server : public QTcpServer {
public:
    explicit Server(QByteArray reply) : answer(std::move(reply))
    {
        listen(QHostAddress::LocalHost);
        connect(this, &QTcpServer::newConnection, this, [this] {
            QTcpSocket* socket = nextPendingConnection();
            connect(socket, &QTcpSocket::readyRead, this, [this, socket] {
                heard += socket->readAll();
                if (heard.endsWith("ms") && !answer.isEmpty()) {
                    socket->write(answer);
                    socket->disconnectFromHost();
                }
            });
        });
    }

    std::string url() const { return "http://127.0.0.1:" + std::to_string(serverPort()); }

    QByteArray answer;
    QByteArray heard;
};

QString messageOf(const FleetDialog& dialog)
{
    return dialog.findChild<QLabel*>("fleetMessage")->text();
}

/// What the dialog says once reading has failed.
QString complaintAbout(const std::string& url, const QByteArray& token = secret)
{
    FleetDialog dialog({.url = url}, token);
    dialog.accept();
    return QTest::qWaitFor([&] { return messageOf(dialog).startsWith("Nothing"); }, timeout) ? messageOf(dialog) : "";
}

class FleetTest : public QObject {
    Q_OBJECT

private slots:
    void timesAreAgoOrDates()
    {
        const prometheus::Instant noon{1'772'366'400s};
        const auto rangeOf = [&](const char* since, const char* until) {
            const auto windows = checkChoice({"http://localhost", {}, since, until, "1s"}, {}, noon).windows;
            return std::pair(noon - windows.start, noon - windows.end());
        };
        using Range = std::pair<prometheus::Milliseconds, prometheus::Milliseconds>;
        QVERIFY(rangeOf("", "") == Range(1h, 0h));
        QVERIFY(rangeOf("2d", "30m") == Range(48h, 30min));
        QVERIFY(rangeOf("", "2026-03-01 10:15Z") == Range(165min, 105min));
        QVERIFY(rangeOf("2026-03-01T12:00:00+01:00", "2027-01-01") == Range(1h, 0h));
    }

    void aTokenNeverGoesInTheClearBeyondThisMachine()
    {
        const auto check = [](const char* url) { checkChoice({.url = url}, secret, currentInstant()); };
        QVERIFY_THROWS_EXCEPTION(UsageError, check("http://prometheus.invalid"));
        QVERIFY_THROWS_NO_EXCEPTION(check("https://prometheus.invalid"));
        QVERIFY_THROWS_NO_EXCEPTION(check("http://[::1]:9090"));
    }

    void listsHostsAndReadsThoseThatAreTicked()
    {
        Server server(twoHosts);
        FleetDialog dialog({.url = server.url() + "/prefix/", .hosts = {"<*"}}, secret);
        dialog.findChild<QPushButton*>("listHosts")->click();
        const auto* list = dialog.findChild<QListWidget*>("knownHosts");
        QTRY_COMPARE_WITH_TIMEOUT(list->count(), 2, timeout);
        QVERIFY(server.heard.startsWith("POST /prefix/api/v1/query_range "));
        QVERIFY(server.heard.contains(QByteArray(": Bearer ") + secret + "\r\n"));
        QCOMPARE(list->item(0)->text(), "<b>node1");
        QCOMPARE(list->item(0)->checkState(), Qt::Checked);

        list->item(1)->setCheckState(Qt::Checked);
        list->item(0)->setCheckState(Qt::Unchecked);
        dialog.accept();
        QTRY_COMPARE_WITH_TIMEOUT(dialog.result(), QDialog::Accepted, timeout);
        const auto hosts = dialog.takeHosts();
        QCOMPARE(hosts.size(), 1U);
        QCOMPARE(hosts[0].recording.host, "node2");
        QCOMPARE(hosts[0].warnings.at(0), "node2: Prometheus has no samples in this time range");
    }

    void anErrorPageCannotShowTheToken()
    {
        const Server server(http("502 Bad Gateway", QByteArray("no upstream for ") + secret));
        QVERIFY(complaintAbout(server.url()).contains("HTTP 502: no upstream for ***"));
        QVERIFY(complaintAbout(server.url(), "s3cret").contains("HTTP 502: no upstream for ******-"));
    }

    void aRedirectElsewhereIsNotFollowed()
    {
        const Server elsewhere(twoHosts);
        Server server(http("307 Moved\r\nLocation: " + QByteArray::fromStdString(elsewhere.url()) + "/x", ""));
        QVERIFY(complaintAbout(server.url()).contains("redirects to " + QString::fromStdString(elsewhere.url())));
        QCOMPARE(elsewhere.heard, "");
        server.answer = http("302 Found\r\nLocation: /again", "");
        QVERIFY(complaintAbout(server.url()).contains("redirects without end"));
        QVERIFY(server.heard.contains("POST /again "));
    }

    void aHugeAnswerIsRefused()
    {
        const Server server(http("200 OK", QByteArray(65 << 20, ' ')));
        QVERIFY(complaintAbout(server.url()).contains("limit of 64 MiB"));
    }

    void aSilentServerCanBeCancelled()
    {
        const Server server({});
        auto dialog = std::make_unique<FleetDialog>(prometheus::Choice{.url = server.url()}, QByteArray());
        const QSignalSpy rejected(dialog.get(), &QDialog::rejected);
        dialog->open();
        dialog->accept();
        QTRY_VERIFY_WITH_TIMEOUT(server.heard.contains("query="), timeout);
        QTest::keyClick(dialog.get(), Qt::Key_Escape);
        dialog.reset();
        QCOMPARE(rejected.size(), 1);
    }

    void theFileMenuOpensAnotherWindowAndRemembersAllButTheToken()
    {
        const Server server(twoHosts);
        FleetControl control({.url = server.url(), .hosts = {"node2"}});
        control.read();
        Workspace workspace;
        control.attach(workspace);
        MainWindow* window = workspace.windows().at(0);
        QTRY_COMPARE_WITH_TIMEOUT(window->findChild<LiveIndicator*>()->text(), "PROMETHEUS", timeout);
        QVERIFY(window->findChild<QAction*>("clockTime")->isChecked());
        window->findChild<QAction*>("openPrometheus")->trigger();
        auto* dialog = window->findChild<FleetDialog*>();
        dialog->findChild<QLineEdit*>("since")->setText("yesterday");
        dialog->accept();
        QVERIFY(messageOf(*dialog).contains("'yesterday' is neither"));

        dialog->findChild<QLineEdit*>("since")->setText("5m");
        dialog->findChild<QLineEdit*>("token")->setText(secret);
        dialog->accept();
        QTRY_COMPARE_WITH_TIMEOUT(workspace.windows().size(), 2U, timeout);
        const auto stored = [] {
            QFile settings(Configuration::filePath());
            return settings.open(QIODevice::ReadOnly) ? settings.readAll() : QByteArray();
        };
        QTRY_VERIFY_WITH_TIMEOUT(stored().contains(server.url().c_str()), timeout);
        const QByteArray text = stored();
        QVERIFY(!text.contains(secret));
        QVERIFY(!text.contains("clockTime"));
    }
};

LOADLINE_REGISTER_TEST(FleetTest)

} // namespace

#include "fleet_test.moc"

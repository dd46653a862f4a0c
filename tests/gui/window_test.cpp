#include "core/history/history.h"
#include "ui/settings/configuration.h"
#include "ui/shell/main_window.h"
#include "ui/widgets/progress_strip.h"

#include "tests/gui/live_feeds.h"
#include "tests/gui/pointer.h"
#include "tests/gui/process_rows.h"
#include "tests/gui/registry.h"
#include "tests/support/scratch_tree.h"
#include "ui/pages/sources/sources_page.h"
#include "ui/shell/live_indicator.h"
#include "ui/sidebar/processes/process_view.h"
#include "ui/widgets/banner.h"

#include <QAbstractItemModelTester>
#include <QApplication>
#include <QCheckBox>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QProcess>
#include <QPushButton>

using namespace loadline;
using namespace loadline::test;
using namespace loadline::ui;
using namespace std::chrono_literals;

namespace {

/// Prints its resident bytes and idles until it reads a line. Then it touches 64 MiB, works, and prints the CPU seconds
/// that this took and its resident bytes again.
constexpr auto workload = R"(
import os, sys, time
def resident(): return int(open("/proc/self/statm").read().split()[1]) * os.sysconf("SC_PAGE_SIZE")
print(resident(), flush=True)
sys.stdin.readline()
began = time.process_time()
memory = b"x" * (64 << 20)
while time.process_time() - began < 0.6: pass
print(time.process_time() - began, resident(), flush=True)
sys.stdin.readline()
)";

struct CsvReading {
    double elapsed;
    double value;
};

std::vector<CsvReading> readingsIn(const QString& path, qint64 pid, const QByteArray& metricId)
{
    QFile file(path);
    if (!file.open(QFile::ReadOnly | QFile::Text)) {
        return {};
    }
    const QByteArrayList headings = file.readLine().trimmed().split(',');
    std::vector<CsvReading> readings;
    while (!file.atEnd()) {
        const QByteArrayList cells = file.readLine().split(',');
        const auto cell = [&](const char* heading) { return cells.value(headings.indexOf(heading)); };
        if (cell("pid").toLongLong() == pid && cell("metric") == metricId && !cell("value").isEmpty()) {
            readings.push_back({cell("elapsed_s").toDouble(), cell("value").toDouble()});
        }
    }
    return readings;
}

} // namespace

class WindowTest : public QObject {
    Q_OBJECT

    std::unique_ptr<LiveFeed> feed_;
    std::unique_ptr<MainWindow> window_;
    SnapshotPtr shown_;
    TimeRange visible_;
    int redraws_ = 0;
    int frames_ = 0;

    void open(const KeptRecordings& store = KeptRecordings::ofUser())
    {
        feed_ = startLiveFeed({.interval = 50ms}, store);
        window_ = std::make_unique<MainWindow>(*feed_);
        for (const QAbstractItemView* view : window_->findChildren<QAbstractItemView*>()) {
            new QAbstractItemModelTester(view->model(), view->model());
        }
        connect(feed_.get(), &Feed::frameArrived, this, [this] { ++frames_; });
        const auto* session = window_->findChild<Session*>();
        connect(session, &Session::viewChanged, this, [this, session] {
            shown_ = session->axis().snapshot();
            visible_ = session->axis().scale().visible;
            ++redraws_;
        });
        window_->show();
        QVERIFY(QTest::qWaitForWindowActive(window_.get()));
        QTRY_VERIFY_WITH_TIMEOUT(shown_ && !shown_->directory()->sources().empty(), timeout);
    }

    template <typename Widget>
    Widget& find(const QString& name = {}) const
    {
        return *window_->findChild<Widget*>(name);
    }

    void waitForFrames(int count) const
    {
        const int wanted = frames_ + count;
        QTRY_VERIFY_WITH_TIMEOUT(frames_ >= wanted, timeout);
    }

    /// The newest value that the charts were given.
    std::optional<double> shownValue(qint64 pid, MetricId metricId) const
    {
        for (const auto& [id, series] : shown_->directory()->series()) {
            if (series.subject.process.id == pid && series.metric->id == metricId && shown_->last(id)) {
                return shown_->last(id)->reading.value();
            }
        }
        return std::nullopt;
    }

    void exportTo(const QString& path)
    {
        clickButton(*window_, "Export Data…");
        QTest::keyClick(&find<QDialog>(), Qt::Key_Return);
        auto* dialog = window_->findChild<QFileDialog*>();
        QVERIFY(dialog != nullptr && QTest::qWaitForWindowActive(dialog));
        auto* name = dialog->findChild<QLineEdit*>("fileNameEdit");
        QPushButton* save = dialog->findChild<QDialogButtonBox*>()->button(QDialogButtonBox::Save);
        dialog->setDirectory(QFileInfo(path).path());
        QTest::keyClick(name, Qt::Key_A, Qt::ControlModifier);
        QTest::keyClicks(name, QFileInfo(path).fileName());
        QTest::mouseClick(save, Qt::LeftButton);
    }

private slots:
    void cleanup()
    {
        window_.reset();
        feed_.reset();
        shown_.reset();
        Configuration().remove("timeline");
    }

    void aPickedProcessIsChartedAndExportedWithItsTrueFigures()
    {
        QProcess job;
        job.start(LOADLINE_PYTHON, {"-S", "-c", workload});
        const auto endJob = qScopeGuard([&] {
            job.kill();
            job.waitForFinished();
        });
        QTRY_VERIFY_WITH_TIMEOUT(job.canReadLine(), timeout);
        const double residentBefore = job.readLine().trimmed().toDouble();
        const qint64 pid = job.processId();

        open();
        auto& view = find<ProcessView>();
        QTest::keyClicks(QApplication::focusWidget(), QString::number(pid));
        QTRY_VERIFY_WITH_TIMEOUT(rowOf(*view.model(), pid).isValid(), timeout);
        clickTickBox(view, rowOf(*view.model(), pid));
        QTRY_VERIFY_WITH_TIMEOUT(shownValue(pid, "process.cpu") && shownValue(pid, "thread.cpu"), timeout);
        waitForFrames(2);

        job.write("go\n");
        QTRY_VERIFY_WITH_TIMEOUT(job.canReadLine(), timeout);
        const QByteArrayList measured = job.readLine().trimmed().split(' ');
        const double cpuSeconds = measured.at(0).toDouble();
        const double residentAfter = measured.at(1).toDouble();
        constexpr double memorySlack = 4 << 20;
        QTRY_VERIFY_WITH_TIMEOUT(shownValue(pid, "process.memory.rss") > residentAfter - memorySlack, timeout);
        waitForFrames(3);

        const ScratchTree tree;
        const QString path = QString::fromStdString(tree.path("/run"));
        exportTo(path);
        QTRY_VERIFY_WITH_TIMEOUT(find<ProgressStrip>("exportProgress").text().endsWith("to run.csv"), timeout);

        const auto resident = readingsIn(path + ".csv", pid, "process.memory.rss");
        QVERIFY(!resident.empty());
        QVERIFY(std::abs(resident.front().value - residentBefore) < memorySlack);
        QVERIFY(std::abs(resident.back().value - residentAfter) < memorySlack);
        const auto total = readingsIn(path + ".csv", pid, "thread.cpu.time");
        QVERIFY(!total.empty());
        QVERIFY(std::abs(total.back().value - total.front().value - cpuSeconds) < 0.02);
        const auto cpu = readingsIn(path + ".csv", pid, "process.cpu");
        double exportedSeconds = 0;
        for (std::size_t i = 1; i < cpu.size(); ++i) {
            exportedSeconds += cpu[i].value / 100 * (cpu[i].elapsed - cpu[i - 1].elapsed);
        }
        QVERIFY2(std::abs(exportedSeconds - cpuSeconds) < 0.1 * cpuSeconds,
                 qPrintable(QString("%1 s exported, %2 s measured").arg(exportedSeconds).arg(cpuSeconds)));
    }

    void pauseFreezesTheViewWhileRecordingGoesOn()
    {
        open();
        clickButton(*window_, "Pause");
        QVERIFY(find<LiveIndicator>().text().startsWith("PAUSED"));
        const Nanoseconds pausedAt = visible_.to;
        waitForFrames(10);
        QCOMPARE(visible_.to, pausedAt);

        QTest::keyClick(&find<QComboBox>("span"), Qt::Key_Home);
        QTRY_VERIFY_WITH_TIMEOUT((visible_ == TimeRange{pausedAt - 10s, pausedAt}), timeout);

        QTest::keyClick(window_.get(), Qt::Key_P, Qt::ControlModifier);
        QCOMPARE(find<LiveIndicator>().text(), "LIVE");
        QTRY_VERIFY_WITH_TIMEOUT(visible_.to > pausedAt, timeout);
        const SeriesId anySeries = shown_->directory()->series().begin()->first;
        QVERIFY(shown_->at(anySeries, pausedAt + 200ms));
    }

    void theIntervalBoxSteersTheFeed()
    {
        open();
        QTest::keyClick(&find<QComboBox>("interval"), Qt::Key_Down);
        QCOMPARE(feed_->settings().interval, 100ms);
        QTest::keyClick(&find<QComboBox>("interval"), Qt::Key_End);
        QCOMPARE(feed_->settings().interval, 1min);
        QCOMPARE(find<QComboBox>("span").currentText(), "15 min");
    }

    void nothingIsDrawnOrListedForAHiddenWindow()
    {
        open();
        QVERIFY(feed_->settings().processList);
        QTest::keyClick(window_.get(), Qt::Key_F9);
        QVERIFY(!feed_->settings().processList);
        clickButton(*window_, "Watch…");
        QVERIFY(feed_->settings().processList);

        window_->hide();
        QTRY_VERIFY_WITH_TIMEOUT(!feed_->settings().processList, timeout);
        const int redraws = redraws_;
        waitForFrames(6);
        QCOMPARE(redraws_, redraws);
        window_->show();
        QTRY_VERIFY_WITH_TIMEOUT(redraws_ > redraws && feed_->settings().processList, timeout);
    }

    void aSourceCanBeSwitchedOffAndOn()
    {
        open();
        clickButton(*window_, "Sources");
        QVERIFY(find<SourcesPage>().isVisible());
        const auto& row = find<QWidget>("source:host");
        auto* box = row.findChild<QCheckBox*>();
        const auto* verdict = row.findChild<QLabel*>("verdict");
        QCOMPARE(verdict->text(), "Works");
        QTest::keyClick(box, Qt::Key_Space);
        QTRY_COMPARE_WITH_TIMEOUT(verdict->text(), "Off", timeout);
        QTest::keyClick(box, Qt::Key_Space);
        QTRY_COMPARE_WITH_TIMEOUT(verdict->text(), "Works", timeout);
    }

    void devicesCanBeChosenButNotAllLeftOut()
    {
        open();
        clickButton(*window_, "Sources");
        History history({});
        history.append(
            std::make_shared<const Frame>(Frame{.time = 1s, .devices = {{.id = "a"}, {.id = "b", .index = 1}}}));
        find<SourcesPage>().present(*history.snapshot());

        QTest::keyClick(&find<QCheckBox>("device:a"), Qt::Key_Space);
        QCOMPARE(feed_->settings().devices, std::vector<std::string>{"b"});
        QVERIFY(!find<QCheckBox>("device:b").isEnabled());
        QTest::keyClick(&find<QCheckBox>("device:a"), Qt::Key_Space);
        QVERIFY(feed_->settings().devices.empty());
    }

    void whileTheCacheIsUnwritableTheRecordingIsHeldInMemory()
    {
        const ScratchTree tree;
        tree.write("/file", "");
        open({KeptRecordings::ofUser().folder(), tree.path("/file/cache")});
        const auto& banner = find<Banner>();
        const auto& status = find<QLabel>("statusStorage");
        QTRY_COMPARE_WITH_TIMEOUT(banner.messages().size(), 1, timeout);
        QVERIFY(banner.messages().front().contains("/file/cache"));
        QTRY_VERIFY_WITH_TIMEOUT(status.text().endsWith("held in memory"), timeout);

        waitForFrames(3);
        exportTo(QString::fromStdString(tree.path("/run.csv")));
        QTRY_VERIFY_WITH_TIMEOUT(tree.root().read("/run.csv").valueOr("").find(",monitor.cpu,") != std::string::npos,
                                 timeout);

        QVERIFY(QFile::remove(QString::fromStdString(tree.path("/file"))));
        QTRY_COMPARE_WITH_TIMEOUT(banner.messages().filter("held in memory").size(), 0, timeout);
        QTRY_VERIFY_WITH_TIMEOUT(!status.text().contains("memory"), timeout);
    }

    void theStatusBarWritesNumbersAsTheChartsDoUnderAnyLocale()
    {
        const auto restore = qScopeGuard([before = QLocale()] { QLocale::setDefault(before); });
        QLocale::setDefault(QLocale(QLocale::German));
        open();
        QTRY_VERIFY_WITH_TIMEOUT(find<QLabel>("statusFigures").text().contains("% CPU"), timeout);
        QVERIFY(find<QLabel>("statusFigures").text().contains(QRegularExpression(R"(\d\.\d % CPU)")));
    }

    void aCommandsExitStatusIsShown()
    {
        open();
        window_->showCommand("<b>%2", 3);
        QCOMPARE(find<QLabel>("statusCommand").text(), "<b>%2 exited with status 3");
        QCOMPARE(find<QLabel>("statusCommand").textFormat(), Qt::PlainText);
    }
};

LOADLINE_REGISTER_TEST(WindowTest)
#include "window_test.moc"

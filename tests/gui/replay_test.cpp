#include "ui/shell/workspace.h"

#include "core/formats/capture/capture_writer.h"
#include "core/formats/capture/spool.h"
#include "core/model/error.h"
#include "core/platform/files/output_file.h"
#include "tests/gui/choose_file.h"
#include "tests/gui/drop.h"
#include "tests/gui/live_feeds.h"
#include "tests/gui/pointer.h"
#include "tests/gui/registry.h"
#include "tests/support/scratch_tree.h"
#include "ui/dialogs/export/save_control.h"
#include "ui/dialogs/preferences_dialog.h"
#include "ui/feeds/file_feed.h"
#include "ui/shell/live_indicator.h"
#include "ui/shell/main_window.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/progress_strip.h"

#include <QApplication>
#include <QCheckBox>
#include <QComboBox>
#include <QFileDialog>
#include <QInputDialog>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QMimeData>
#include <QSignalSpy>
#include <QSpinBox>
#include <QThread>

using namespace loadline;
using namespace loadline::test;
using namespace loadline::ui;
using namespace std::chrono_literals;

namespace {

const Recording node7{.host = "node7"};

/// Tick `number` of a recording at 250 ms whose one series counts the ticks, from 0 to 99 and round again.
Frame tick(int number)
{
    Frame frame{.time = number * 250ms, .samples = {{0, 250ms, static_cast<double>(number % 100)}}};
    if (number == 1) {
        frame.series = {{0, &metric("cpu.utilization"), {}, "script"}};
        frame.processes = {{.id = {42, 1s}, .name = "train", .commandLine = "train --token=hunter2", .watched = true}};
    }
    return frame;
}

void writeTicks(FrameSink& sink, int first, int last)
{
    for (int number = first; number <= last; ++number) {
        sink.write(tick(number));
    }
    sink.flush();
}

struct CaptureFile {
    explicit CaptureFile(const QString& path, const Recording& recording = node7)
        : file(path.toStdString(), OutputFile::Mode::InPlace, true), writer(makeCaptureWriter(recording, file))
    {
    }

    OutputFile file;
    std::unique_ptr<FrameSink> writer;
};

std::vector<Frame> framesOf(FrameSource& source)
{
    std::vector<Frame> frames;
    while (const FramePtr frame = source.next()) {
        frames.push_back(*frame);
    }
    return frames;
}

std::vector<Frame> framesIn(const QString& path)
{
    return framesOf(*openRecording(path.toStdString()));
}

SnapshotPtr historyOf(const MainWindow& window)
{
    SnapshotPtr shown;
    auto* session = window.findChild<Session*>();
    const QObject context;
    QObject::connect(session, &Session::viewChanged, &context, [&] { shown = session->axis().snapshot(); });
    session->setSpan(Session::wholeRecording);
    return QTest::qWaitFor([&] { return shown != nullptr; }, timeout) ? shown : nullptr;
}

QString stateOf(const MainWindow& window)
{
    return window.findChild<LiveIndicator*>()->text();
}

void trigger(const MainWindow& window, const char* action)
{
    window.findChild<QAction*>(action)->trigger();
}

} // namespace

class ReplayTest : public QObject {
    Q_OBJECT

    std::unique_ptr<ScratchTree> tree_;
    std::unique_ptr<Workspace> workspace_;

    QString path(const char* name) const { return QString::fromStdString(tree_->path("/") + name); }

    QString capture(const char* name, int ticks) const
    {
        const CaptureFile capture(path(name));
        writeTicks(*capture.writer, 1, ticks);
        capture.writer->finish();
        return path(name);
    }

    MainWindow& show(const QString& file) const { return workspace_->showStored(openStoredRecording(file, {})); }

    MainWindow& showLive(const Settings& settings = {.interval = 50ms}) const
    {
        return workspace_->showLive(startLiveFeed(settings, {tree_->path("/kept"), tree_->path("/cache")}));
    }

    void waitForWindows(std::size_t count) const
    {
        QTRY_COMPARE_WITH_TIMEOUT(workspace_->windows().size(), count, timeout);
    }

private slots:
    void init()
    {
        tree_ = std::make_unique<ScratchTree>();
        workspace_ = std::make_unique<Workspace>();
    }

    void cleanup()
    {
        workspace_.reset();
        clearRecentFiles();
        QVERIFY(Preferences{.sizeCap = Spool::defaultSizeCap}.store());
    }

    void aCaptureIsShownWholeWithNothingThatIsOnlyForLiveData()
    {
        const MainWindow& window = show(capture("night.loadline", 4000));
        TimeRange visible;
        const auto* session = window.findChild<Session*>();
        connect(session, &Session::viewChanged, &window, [&] { visible = session->axis().scale().visible; });
        QTRY_VERIFY_WITH_TIMEOUT((visible == TimeRange{0s, 1000s}), timeout);
        QTRY_COMPARE_WITH_TIMEOUT(stateOf(window), "FILE", timeout);
        QVERIFY(window.windowTitle().startsWith("night.loadline"));
        QVERIFY(!window.findChild<QAction*>("pause")->isVisible());
        QVERIFY(!window.findChild<QAction*>("watch")->isVisible());
        QVERIFY(!window.findChild<QComboBox*>("interval")->isVisible());
        QCOMPARE(historyOf(window)->statistics(0, TimeRange::everything()).mean, 49.5);
        workspace_.reset();
    }

    void severalFilesAreStoredAsOneRecordingForEachHostOnOneOrigin()
    {
        QFile later(path("node10.csv"));
        QVERIFY(later.open(QIODevice::WriteOnly));
        later.write("time,elapsed_s,host,metric,value\n1970-01-01T00:00:07.250Z,0.250,node10,cpu.utilization,12\n");
        later.close();
        const auto hosts = openStoredRecordings(
            filesAt({later.fileName(), capture("rank0.loadline", 4), capture("rank1.loadline", 6)}), {});
        QCOMPARE(hosts.size(), 2U);
        QCOMPARE(hosts[0].title, "node7");
        QCOMPARE(framesOf(*hosts[0].open()).size(), 6U);
        QCOMPARE(hosts[1].title, "node10");
        QVERIFY(hosts[1].recording.start == node7.start);
        QVERIFY(framesOf(*hosts[1].open()).at(0).time == 7250ms);
    }

    void aLongCaptureComesAsDigestsAndStillReplaysItsSamples()
    {
        StoredRecording stored = openStoredRecording(capture("long.loadline", 4000), {});
        stored.size = [] { return std::uint64_t{1} << 30; };
        FileFeed feed(stored);
        std::uint64_t digested = 0;
        connect(&feed, &Feed::digestArrived, this,
                [&](const Digest& part) { digested += part.series[0].summary.count; });
        const QSignalSpy frames(&feed, &Feed::frameArrived);
        feed.start();
        QVERIFY(QSignalSpy(&feed, &Feed::stateChanged).wait(timeout));
        QCOMPARE(digested, 4000U);
        QCOMPARE(frames.size(), 0);
        QFile::remove(path("long.loadline"));
        QVERIFY(feed.replay()(777 * 250ms)->next()->samples == tick(777).samples);
    }

    void aGrowingFileIsFollowedToItsEnd()
    {
        const CaptureFile growing(path("growing.loadline"));
        writeTicks(*growing.writer, 1, 300);
        const MainWindow& window = show(path("growing.loadline"));
        QTRY_COMPARE_WITH_TIMEOUT(stateOf(window), "FILE · UNFINISHED", timeout);
        writeTicks(*growing.writer, 301, 600);
        QTRY_COMPARE_WITH_TIMEOUT(stateOf(window), "FOLLOWING THE FILE", timeout);
        growing.writer->finish();
        QTRY_COMPARE_WITH_TIMEOUT(stateOf(window), "FILE", timeout);
        QCOMPARE(historyOf(window)->statistics(0, TimeRange::everything()).count, 600U);
        QCOMPARE(window.banner().messages(), QStringList());
    }

    void whatACutFileLacksIsSaidInline()
    {
        const QString file = capture("cut.loadline", 100);
        QVERIFY(QFile::resize(file, QFileInfo(file).size() - 5));
        const MainWindow& window = show(file);
        QTRY_VERIFY_WITH_TIMEOUT(window.banner().messages().join(u' ').contains("cut short"), timeout);
        QCOMPARE(historyOf(window)->statistics(0, TimeRange::everything()).count, 100U);
    }

    void cancellingTheLoadClosesTheWindow()
    {
        clickButton(*show(capture("a.loadline", 100)).findChild<ProgressStrip*>("loadProgress"), "Cancel");
        QVERIFY(QSignalSpy(workspace_.get(), &Workspace::lastWindowClosed).wait(timeout));
    }

    void theDialogADropAndTheRecentFilesEachOpenAWindow()
    {
        MainWindow& first = show(capture("first.loadline", 10));
        trigger(first, "open");
        chooseFile(first, capture("by dialog.loadline", 10));
        waitForWindows(2);

        QMimeData data;
        data.setUrls({QUrl::fromLocalFile(capture("by drop.loadline", 10))});
        dropOn(first, data);
        waitForWindows(3);

        auto* recent = first.findChild<QMenu*>("recentFiles");
        recent->popup({});
        QVERIFY(recent->actions()[0]->text().endsWith("by drop.loadline"));
        recent->actions()[1]->trigger();
        waitForWindows(4);
        QVERIFY(workspace_->windows()[3]->windowTitle().startsWith("by dialog.loadline"));
    }

    void aBadFileIsRefusedInTheWindowThatAsked()
    {
        MainWindow& window = show(capture("good.loadline", 10));
        tree_->write("/empty.loadline", "");
        workspace_->open({path("empty.loadline")}, window);
        QTRY_VERIFY_WITH_TIMEOUT(window.banner().messages().join(u' ').contains("empty.loadline is empty"), timeout);
        QCOMPARE(workspace_->windows().size(), 1U);
        QCOMPARE(recentFiles(), QStringList());
    }

    void aLogWithNoHeaderAsksForItsColumns()
    {
        MainWindow& window = show(capture("good.loadline", 10));
        tree_->write("/gpu.log", "2026/03/01 10:15:00.000, 20, 512\n2026/03/01 10:15:01.000, 90, 512\n");
        workspace_->open({path("gpu.log")}, window);
        QTRY_VERIFY_WITH_TIMEOUT(window.findChild<QInputDialog*>() != nullptr, timeout);
        window.findChild<QInputDialog*>()->setTextValue("timestamp,utilization.gpu,memory.used");
        window.findChild<QInputDialog*>()->accept();
        waitForWindows(2);
        const MainWindow& imported = *workspace_->windows().back();
        QTRY_COMPARE_WITH_TIMEOUT(stateOf(imported), "FILE", timeout);
        const SnapshotPtr history = historyOf(imported);
        const auto& all = history->directory()->series();
        const auto busy =
            std::ranges::find(all, MetricId("gpu.utilization"), [](const auto& s) { return s.second.metric->id; });
        QVERIFY(busy != all.end());
        QCOMPARE(history->statistics(busy->first, TimeRange::everything()).maximum, 90);
    }

    void saveCaptureHoldsEveryFrameSinceTheStart()
    {
        const MainWindow& window = showLive();
        QTRY_VERIFY_WITH_TIMEOUT(historyOf(window)->extent().to > 500ms, timeout);
        const Nanoseconds shown = historyOf(window)->extent().to;
        const QSignalSpy saved(&window.saving(), &SaveControl::saved);
        trigger(window, "save");
        chooseFile(window, path("run"));
        QTRY_COMPARE_WITH_TIMEOUT(saved.size(), 1, timeout);
        const std::vector<Frame> frames = framesIn(path("run.loadline"));
        QVERIFY(!frames.front().sources.empty() && frames.back().time >= shown);
        QCOMPARE(recentFiles(), QStringList{path("run.loadline")});
    }

    void saveWritesWhatIsShownAfterTheFileIsReplacedOrRemoved()
    {
        const MainWindow& window = show(capture("run.loadline", 10));
        QTRY_COMPARE_WITH_TIMEOUT(stateOf(window), "FILE", timeout);
        QVERIFY(QFile::remove(path("run.loadline")));
        capture("run.loadline", 30);
        trigger(window, "save");
        chooseFile(window, path("saved.loadline"));
        QTRY_VERIFY_WITH_TIMEOUT(QFile::exists(path("saved.loadline")), timeout);
        QCOMPARE(framesIn(path("saved.loadline")).size(), 10U);
    }

    void saveRefusesAFileThatWasChangedInPlace_data()
    {
        QTest::addColumn<bool>("overwritten");
        QTest::newRow("overwritten by a longer run") << true;
        QTest::newRow("truncated") << false;
    }

    void saveRefusesAFileThatWasChangedInPlace()
    {
        QFETCH(const bool, overwritten);
        QFile file(capture("run.loadline", 4000));
        const MainWindow& window = show(file.fileName());
        QTRY_COMPARE_WITH_TIMEOUT(stateOf(window), "FILE", timeout);
        if (overwritten) {
            const CaptureFile other(path("other.loadline"), {.host = "node7", .start = node7.start + 1s});
            writeTicks(*other.writer, 1, 5000);
            other.writer->finish();
            QFile source(path("other.loadline"));
            QVERIFY(source.open(QFile::ReadOnly) && file.open(QFile::WriteOnly));
            QVERIFY(file.write(source.readAll()) > 0 && file.flush());
        } else {
            QVERIFY(file.resize(file.size() - 100));
        }
        trigger(window, "save");
        chooseFile(window, path("saved.loadline"));
        QTRY_VERIFY_WITH_TIMEOUT(window.banner().messages().join(u' ').contains("Nothing was saved. Another program"),
                                 timeout);
        QVERIFY(!QFile::exists(path("saved.loadline")));
    }

    void followingStopsWhenTheFileIsTruncated()
    {
        const CaptureFile growing(path("growing.loadline"));
        writeTicks(*growing.writer, 1, 300);
        const MainWindow& window = show(path("growing.loadline"));
        QTRY_COMPARE_WITH_TIMEOUT(stateOf(window), "FILE · UNFINISHED", timeout);
        QVERIFY(QFile::resize(path("growing.loadline"), 0));
        QTRY_COMPARE_WITH_TIMEOUT(stateOf(window), "STOPPED", timeout);
        QVERIFY(window.banner().messages().join(u' ').contains("truncated or overwritten"));
    }

    void aSaveThatIsCancelledOrFailsLeavesNoFile()
    {
        const MainWindow& window = show(capture("a.loadline", 10));
        auto& strip = *window.findChild<ProgressStrip*>("saveProgress");
        const auto untilStopped = [](ByteSink& output, const std::stop_token& stop, const auto&) {
            for (output.write("some"); !stop.stop_requested(); QThread::msleep(1)) {
            }
            return false;
        };
        window.saving().askForFile({node7.start, untilStopped});
        chooseFile(window, path("b.loadline"));
        clickButton(strip, "Cancel");
        QTRY_COMPARE_WITH_TIMEOUT(strip.text(), "Nothing was saved", timeout);

        window.saving().askForFile({node7.start, [](auto&&...) -> bool { throw Failure("the disk is full"); }});
        chooseFile(window, path("b.loadline"));
        QTRY_COMPARE_WITH_TIMEOUT(window.banner().messages(), QStringList{"Nothing was saved. The disk is full."},
                                  timeout);
        QVERIFY(*tree_->root().list("/") == std::vector<std::string>{"a.loadline"});
    }

    void preferencesPersistAndSteerTheLiveRecording()
    {
        const MainWindow& window = showLive();
        const auto* storage = window.findChild<QLabel*>("statusStorage");
        QTRY_VERIFY_WITH_TIMEOUT(storage->text().contains(QRegularExpression("of 4(.0*)? GiB")), timeout);
        trigger(window, "preferences");
        auto* dialog = window.findChild<PreferencesDialog*>();
        dialog->findChild<QSpinBox*>()->setValue(7);
        dialog->findChild<QCheckBox*>()->setChecked(true);
        dialog->accept();
        QTRY_VERIFY_WITH_TIMEOUT(storage->text().contains(QRegularExpression("of 7(.0*)? GiB")), timeout);
        QCOMPARE(Preferences::load().sizeCap, std::uint64_t{7} << 30);

        const MainWindow& stored = show(capture("secret.loadline", 10));
        trigger(stored, "save");
        chooseFile(stored, path("shared.loadline"));
        QTRY_VERIFY_WITH_TIMEOUT(QFile::exists(path("shared.loadline")), timeout);
        QVERIFY(!framesIn(path("secret.loadline")).at(0).processes.at(0).commandLine.empty());
        QVERIFY(framesIn(path("shared.loadline")).at(0).processes.at(0).commandLine.empty());
    }
};

LOADLINE_REGISTER_TEST(ReplayTest)
#include "replay_test.moc"

#include "tests/gui/registry.h"
#include "tests/gui/shown_timeline.h"
#include "ui/configuration.h"
#include "ui/timeline/add_track_dialog.h"
#include "ui/timeline/notice_row.h"
#include "ui/timeline/track_controls.h"
#include "ui/timeline/track_stack.h"

#include <QAction>
#include <QApplication>
#include <QContextMenuEvent>
#include <QLineEdit>
#include <QMenu>
#include <QTreeWidget>

using namespace loadline;
using namespace loadline::ui;
using namespace std::chrono_literals;
using test::gib;
using test::Timeline;

namespace {

/// A machine and a job, with the actions and the stored layout that a window adds.
struct Tracks : Timeline {
    TrackControls controls{view.tracks(), &view};
    TaskId job = history.addProcess(6, "job");

    Tracks()
    {
        view.addAction(controls.add);
        history.hold("cpu.utilization", {}, 25);
        history.hold("swap.used", {}, gib);
        history.hold("process.cpu", {.process = job}, 40);
        history.hold("process.memory.rss", {.process = job}, gib);
        tick(2);
        activate();
    }
    void activate()
    {
        view.activateWindow();
        QVERIFY(QTest::qWaitForWindowActive(&view));
    }
    QPoint on(const QWidget& widget) const { return widget.mapTo(&view, QPoint(60, widget.height() / 2)); }
    void drag(QPoint from, QPoint to)
    {
        QTest::mousePress(view.windowHandle(), Qt::LeftButton, {}, from);
        QTest::mouseMove(view.windowHandle(), (from + to) / 2);
        tick();
        QTest::mouseMove(view.windowHandle(), to);
        QTest::mouseRelease(view.windowHandle(), Qt::LeftButton, {}, to);
        tick();
    }
    void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {})
    {
        QTest::keyClick(view.windowHandle(), key, modifiers);
        tick();
    }
    void choose(QWidget& handle, const char* command)
    {
        QContextMenuEvent request(QContextMenuEvent::Keyboard, {60, 5}, handle.mapToGlobal(QPoint(60, 5)));
        QCoreApplication::sendEvent(&handle, &request);
        auto* menu = qobject_cast<QMenu*>(QApplication::activePopupWidget());
        QVERIFY(menu != nullptr);
        QTest::mouseClick(menu, Qt::LeftButton, {}, menu->actionGeometry(menu->findChild<QAction*>(command)).center());
        tick();
    }
    QTreeWidget& search(const QString& words)
    {
        activate();
        press(Qt::Key_D, Qt::ControlModifier);
        const AddTrackDialog* dialog = shown<AddTrackDialog>().at(0);
        QTest::keyClicks(dialog->findChild<QLineEdit*>(), words);
        return *dialog->findChild<QTreeWidget*>();
    }
    void confirm()
    {
        QTest::keyClick(shown<AddTrackDialog>().at(0)->findChild<QLineEdit*>(), Qt::Key_Return);
        tick();
    }
    void add(const QString& words)
    {
        search(words);
        confirm();
    }
};

QStringList usual()
{
    return {"Machine CPU", "Process CPU", "Process memory"};
}

} // namespace

class TracksTest : public QObject {
    Q_OBJECT

private slots:
    void init() { configuration().remove("tracks"); }
    void cleanupTestCase() { init(); }

    void draggingATitleMovesTheTrackAndDoesNotCloseIt()
    {
        Tracks tracks;
        tracks.drag(tracks.on(tracks.chart("Process memory").header()), tracks.on(tracks.chart("Machine CPU")));
        QCOMPARE(tracks.titles(), QStringList({"Process memory", "Machine CPU", "Process CPU"}));
        QVERIFY(tracks.chart("Process memory").header().isChecked());
    }

    void aGpuMovesAndHidesWithItsTracks()
    {
        Tracks tracks;
        tracks.addGpu(0, 50);
        tracks.tick(2);
        tracks.choose(tracks.chart("GPU 0").header(), "moveTrackDown");
        QCOMPARE(tracks.titles().first(3), QStringList({"Machine CPU", "GPU 0", "GPU 0 memory"}));
        tracks.choose(tracks.chart("GPU 0 memory").header(), "hideTrack");
        tracks.choose(tracks.chart("GPU 0").header(), "hideTrack");
        QCOMPARE(tracks.titles(), usual());
        tracks.add("GPU 0 memory");
        QCOMPARE(tracks.titles().first(3), QStringList({"Machine CPU", "GPU 0", "GPU 0 memory"}));
    }

    void theLowerEdgeFollowsThePointer()
    {
        Tracks tracks;
        const TrackChart& chart = tracks.chart("Process CPU");
        const int height = chart.height();
        const QPoint edge = tracks.on(chart.grip());
        tracks.drag(edge, edge + QPoint(0, 70));
        QCOMPARE(chart.height(), height + 70);
        QCOMPARE(tracks.on(chart.grip()), edge + QPoint(0, 70));
        tracks.drag(tracks.on(chart.grip()), {60, 0});
        QCOMPARE(chart.height(), chart.leastOpenHeight());
        QTest::mouseDClick(tracks.view.windowHandle(), Qt::LeftButton, {}, tracks.on(chart.grip()));
        tracks.tick();
        QVERIFY(chart.height() > chart.leastOpenHeight());
    }

    void keysDoItAllAndTheLayoutIsKeptUntilItIsReset()
    {
        int height = 0;
        {
            Tracks tracks;
            tracks.add("swap");
            tracks.activate();
            tracks.chart("Machine CPU").header().setFocus();
            tracks.press(Qt::Key_Delete);
            tracks.press(Qt::Key_Space);
            tracks.press(Qt::Key_Down);
            tracks.press(Qt::Key_Down, Qt::ControlModifier);
            const int before = tracks.chart("Process CPU").height();
            tracks.press(Qt::Key_Down, Qt::ShiftModifier);
            height = tracks.chart("Process CPU").height();
            QVERIFY(height > before);
        }
        {
            Tracks tracks;
            QCOMPARE(tracks.titles(), QStringList({"Swap", "Process memory", "Process CPU"}));
            QVERIFY(!tracks.chart("Swap").header().isChecked());
            QCOMPARE(tracks.chart("Process CPU").height(), height);
            tracks.choose(tracks.chart("Swap").header(), "resetTracksHere");
            QCOMPARE(tracks.titles(), usual());
        }
        QCOMPARE(Tracks().titles(), usual());
    }

    void aDamagedLayoutIsIgnored()
    {
        configuration().setValue("tracks/order", QRect(1, 2, 3, 4));
        configuration().setValue("tracks/added", QStringList{"metric:no.such", "threads", "gpu-fan", ""});
        configuration().setValue("tracks/heights", QStringList{"cpu -5", "memory 999999999999", "machine-cpu x"});
        const Tracks tracks;
        QCOMPARE(tracks.titles(), usual());
        QVERIFY(tracks.shown<NoticeRow>().isEmpty());
        QVERIFY(tracks.view.tracks().trackLayout().heights.empty());
    }

    void theListSearchesMeaningsAndAMissingMetricIsAShortRow()
    {
        Tracks tracks;
        const QTreeWidgetItem* item = tracks.search("HYPERVISOR cpu.steal gave").currentItem();
        QVERIFY(item->toolTip(AddTrackDialog::NameColumn).contains("hypervisor"));
        QCOMPARE(item->text(AddTrackDialog::StateColumn), "not in this recording");
        tracks.confirm();
        QCOMPARE(tracks.titles(), usual());
        QCOMPARE(tracks.shown<NoticeRow>().at(0)->notice().cause, "Not in this recording.");
        tracks.choose(*tracks.shown<NoticeRow>().at(0), "hideTrack");
        QVERIFY(tracks.shown<NoticeRow>().isEmpty());

        QVERIFY(tracks.search("no such words").currentItem() == nullptr);
        tracks.confirm();
        QCOMPARE(tracks.shown<AddTrackDialog>().size(), 1);
    }

    void everyMetricOfTheCatalogueCanBeCharted()
    {
        Tracks tracks;
        const TaskId thread = tracks.history.addThread(tracks.job, 7, "worker");
        for (const Metric& each : allMetrics()) {
            const bool ofThread = each.id.starts_with("thread.");
            const bool ofProcess = ofThread || each.id.starts_with("process.") || each.id.starts_with("tree.");
            tracks.history.hold(
                each.id, {.process = ofProcess ? tracks.job : TaskId(), .thread = ofThread ? thread : TaskId()}, 3);
        }
        tracks.tick(2);
        const auto offers = offersFor(tracks.view.tracks());
        for (const Metric& each : allMetrics()) {
            const auto offer = std::ranges::find(offers, keyOf(each), &TrackOffer::key);
            QVERIFY(offer != offers.end() && offer->recorded);
            tracks.view.tracks().showTrack(offer->key);
            tracks.view.present(tracks.history.snapshot(), {0s, tracks.history.now()}, true);
            QVERIFY2(tracks.legend(offer->name).at(0).contains(": 3"), qPrintable(offer->name));
            tracks.view.tracks().hideTrack(offer->key);
        }
    }

    void coresAreTheBusiestFewAndTheHighestOfTheRest()
    {
        Tracks tracks;
        for (int core = 0; core < 64; ++core) {
            tracks.history.hold("cpu.utilization", {.part = "cpu" + std::to_string(core)}, core);
        }
        tracks.add("cpu.utilization");
        const QStringList rows = tracks.legend("cpu.utilization");
        const qsizetype others = 64 - (rows.size() - 2);
        QCOMPARE(rows.first(), "all cores: 25 %");
        QVERIFY(rows.contains("cpu63: 63 %"));
        QCOMPARE(rows.last(), QString("%1 others highest: %2 %").arg(others).arg(others - 1));
    }

    void othersAreDrawnAsTheirSumAndAGapMakesItALowerBound()
    {
        Timeline timeline;
        const auto hold = [&](Pid pid, const Reading& reading) {
            timeline.history.hold("process.cpu", {.process = timeline.history.addProcess(pid, "p")}, reading);
        };
        for (Pid pid = 1; pid <= 67; ++pid) {
            hold(pid, pid <= 7 ? 20 : 10);
        }
        timeline.tick(5);
        QCOMPARE(timeline.legend("Process CPU").last(), "60 others off scale: 600 %");
        QCOMPARE(timeline.chart("Process CPU").scaleTop(), 100.0);
        const Gap denied{GapReason::Denied, "hidepid", {}};
        hold(1, 300);
        hold(67, denied);
        timeline.tick();
        QCOMPARE(timeline.legend("Process CPU").last(), "60 others: ≥ 590 %");
        QCOMPARE(timeline.chart("Process CPU").scaleTop(), 600.0);
        for (Pid pid = 8; pid < 67; ++pid) {
            hold(pid, denied);
        }
        timeline.tick();
        QCOMPARE(timeline.legend("Process CPU").last(), "60 others: denied");
    }

    void aStackSumsItsOthersToo()
    {
        Timeline timeline;
        timeline.addGpu(0, 50);
        timeline.history.hold("gpu.memory.used", {"GPU-0"}, 30 * gib);
        for (Pid pid = 1; pid <= 20; ++pid) {
            timeline.history.hold("process.gpu.memory", {"GPU-0", timeline.history.addProcess(pid, "p")}, gib);
        }
        timeline.tick(2);
        QCOMPARE(timeline.legend("GPU 0 memory").last(2), QStringList({"13 others: 13 GiB", "unattributed: 10 GiB"}));
    }

    void briefChildrenGiveWayToLiveOnesButASpikeIsNamed()
    {
        Timeline timeline;
        for (Pid pid = 1; pid <= 6; ++pid) {
            timeline.history.hold("process.cpu", {.process = timeline.history.addProcess(pid, "live")}, 1);
        }
        for (Pid pid = 100; pid < 115; ++pid) {
            const TaskId child = timeline.history.addProcess(pid, "child");
            timeline.history.hold("process.cpu", {.process = child}, pid == 109 ? 400 : 90);
            timeline.history.tick();
            timeline.history.exit(child);
        }
        timeline.tick(2);
        const QStringList rows = timeline.legend("Process CPU");
        QCOMPARE(rows.filter("live").size(), 6);
        QCOMPARE(rows.mid(6), QStringList({"child 109: exited", "14 others: –"}));
    }

    void aRestartedJobTakesOverTheLegendWithinSeconds()
    {
        Timeline timeline;
        for (Pid pid = 10; pid < 19; ++pid) {
            timeline.history.hold("process.cpu", {.process = timeline.history.addProcess(pid, "old")}, 100);
        }
        timeline.tick(30);
        for (Pid pid = 10; pid < 19; ++pid) {
            timeline.history.exit({pid, std::chrono::milliseconds(pid)});
            timeline.history.hold("process.cpu", {.process = timeline.history.addProcess(pid + 10, "new")}, 90);
        }
        timeline.tick(3);
        const QStringList rows = timeline.legend("Process CPU");
        QCOMPARE(rows.filter("old"), QStringList());
        QVERIFY(rows.filter("new").size() > 1);
    }

    void anExitedProcessGivesUpItsColourInALegendWhereALiveOneHasIt()
    {
        Timeline timeline;
        const TaskId old = timeline.history.addProcess(1, "old");
        const TaskId young = timeline.history.addProcess(2, "young");
        const QColor shared = timeline.colors.color(old);
        for (Pid pid = 100; pid < 107; ++pid) {
            timeline.colors.color({pid});
        }
        QCOMPARE(timeline.colors.color(young), shared);
        timeline.history.hold("process.cpu", {.process = old}, 50);
        timeline.history.hold("process.cpu", {.process = young}, 50);
        timeline.tick(10);
        timeline.history.exit(old);
        timeline.tick(2);
        const auto& rows = timeline.chart("Process CPU").legend();
        QCOMPARE(rows.at(1).label, "young");
        QCOMPARE(rows.at(1).color, shared);
        QVERIFY(rows.at(0).color != shared);
    }

    void diskCountsProcessesAndWritesKeepTheirHues()
    {
        Timeline timeline;
        for (Pid pid = 1; pid <= 20; ++pid) {
            const Subject process{.process = timeline.history.addProcess(pid, "dd")};
            timeline.history.hold("process.disk.read", process, 1e6);
            timeline.history.hold("process.disk.write", process, 2e6);
        }
        timeline.tick(2);
        timeline.chart("Process disk").header().click();
        timeline.tick(2);
        QCOMPARE(timeline.legend("Process disk").last(2),
                 QStringList({"13 others read, off scale: 13 MB/s", "13 others write, off scale: 26 MB/s"}));
        const auto& rows = timeline.chart("Process disk").legend();
        for (std::size_t read = 0; read + 2 < rows.size(); read += 2) {
            QVERIFY(std::abs(rows[read + 1].color.lightness() - rows[read].color.lightness()) < 40);
        }
    }

    void anIdleLauncherLeavesItsRowsToTheWorkers()
    {
        Tracks tracks;
        tracks.history.hold("tree.cpu", {.process = tracks.job}, 900);
        tracks.history.hold("process.cpu", {.process = tracks.job}, 0);
        for (Pid pid = 10; pid < 19; ++pid) {
            tracks.history.hold("process.cpu", {.process = tracks.history.addProcess(pid, "worker")}, 100);
        }
        tracks.tick(25);
        const QStringList rows = tracks.legend("Process CPU");
        QCOMPARE(rows.filter("job"), QStringList({"job with children: 900 %"}));
        QCOMPARE(rows.last(), "4 others: 300 %");
    }

    void pinnedThreadsHaveTheirCpuAndWait()
    {
        Tracks tracks;
        std::vector<TaskId> threads;
        for (Pid tid = 7; tid < 10; ++tid) {
            threads.push_back(tracks.history.addThread(tracks.job, tid, "omp"));
            tracks.history.hold("thread.cpu", {.process = tracks.job, .thread = threads.back()}, 10 * tid);
            tracks.history.hold("thread.wait", {.process = tracks.job, .thread = threads.back()}, 20 - tid);
        }
        tracks.tick(2);
        tracks.view.tracks().showPinnedThreads({threads[0], threads[2]});
        tracks.history.exit(tracks.job, threads[2]);
        tracks.tick();
        QCOMPARE(tracks.legend("Pinned threads"),
                 QStringList({"omp CPU, 7: 70 %", "omp wait, 7: 13 %", "omp CPU, 9: exited", "omp wait, 9: exited"}));
        const auto& rows = tracks.chart("Pinned threads").legend();
        QVERIFY(rows[0].color == rows[1].color && rows[0].color != rows[2].color);
        tracks.view.tracks().showPinnedThreads({});
        QCOMPARE(tracks.titles(), usual());
    }

    void aKillIsLabelledWithoutItsCgroup()
    {
        const auto plotWith = [](const std::string& text) {
            Tracks tracks;
            tracks.history.next.events.push_back({.kind = Event::Kind::OutOfMemory, .time = 3s, .text = text});
            tracks.tick(2);
            tracks.pointAt(tracks.view, 1);
            return tracks.chart("Process memory").grab().toImage();
        };
        QCOMPARE(plotWith("Out of memory: a process was killed in cgroup /a/long/path"), plotWith("Out of memory"));
    }

    void aStripsNoteLeavesAnEventsLabelClear()
    {
        Timeline timeline;
        for (int index = 0; index < 8; ++index) {
            timeline.addGpu(index, index == 1 ? 30 : 90);
        }
        timeline.history.next.events.push_back(
            {.kind = Event::Kind::Device, .time = 1s, .text = "Xid 74", .device = "GPU-1"});
        timeline.tick(20);
        TrackChart& strip = timeline.chart("GPU 1");
        QVERIFY(strip.header().note().startsWith("behind"));
        const QRect label(timeline.xOf(1s) - 2, 0, strip.fontMetrics().horizontalAdvance("Xid 74"), strip.height());
        const QImage withNote = strip.grab().toImage();
        strip.header().setNote({}, false);
        QCOMPARE(strip.grab(label).toImage(), withNote.copy(label));
        QVERIFY(strip.grab().toImage() != withNote);
    }

    void aTrackOutOfSightIgnoresTheCursorUntilItIsScrolledTo()
    {
        Tracks tracks;
        tracks.history.hold("process.memory.rss", {.process = tracks.job}, 2 * gib);
        tracks.tick(5);
        tracks.view.tracks().resizeTrack("machine-cpu", 1500);
        for (int turn = 0; turn < 3; ++turn) {
            QCoreApplication::processEvents();
        }
        tracks.view.axis().pin(1500ms);
        QCOMPARE(tracks.legend("Process memory"), QStringList({"job 6: 2 GiB"}));
        tracks.view.tracks().scrollTo("memory");
        QTRY_COMPARE(tracks.legend("Process memory"), QStringList({"job 6: 1 GiB"}));
    }
};

const loadline::test::Registration<TracksTest> registration;
#include "tracks_test.moc"

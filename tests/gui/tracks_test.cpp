#include "core/model/foreign_metrics.h"
#include "tests/gui/registry.h"
#include "tests/gui/shown_tracks.h"
#include "tests/gui/timeout.h"
#include "ui/settings/configuration.h"
#include "ui/timeline/tracks/notice_row.h"

using namespace loadline;
using namespace loadline::ui;
using namespace std::chrono_literals;
using test::gib;
using test::Timeline;
using test::Tracks;

namespace {

QStringList usual()
{
    return {"Machine CPU", "Process CPU", "Process memory"};
}

} // namespace

class TracksTest : public QObject {
    Q_OBJECT

private slots:
    void init() { Configuration().remove("tracks"); }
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

    void theWidgetsFollowTheModelBetweenFrames()
    {
        Tracks tracks;
        TrackModel& model = tracks.view.tracks().model();
        const TrackChart& chart = tracks.chart("Process CPU");
        model.setExpanded("cpu", false);
        QVERIFY(!chart.header().isChecked() && chart.maximumHeight() < chart.minOpenHeight());
        model.showTrack("cpu");
        QVERIFY(chart.header().isChecked() && chart.height() >= chart.minOpenHeight());
        model.setHeight("cpu", 300);
        QCOMPARE(chart.height(), 300);
        model.hideTrack("machine-cpu");
        model.moveTrack("cpu", "memory", TrackLayout::Side::Below);
        model.showTrack("swap");
        QCOMPARE(tracks.titles(), QStringList({"Swap", "Process memory", "Process CPU"}));
        QCOMPARE(&tracks.chart("Process CPU"), &chart);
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
        QCOMPARE(chart.height(), chart.minOpenHeight());
        QTest::mouseDClick(tracks.view.windowHandle(), Qt::LeftButton, {}, tracks.on(chart.grip()));
        tracks.tick();
        QVERIFY(chart.height() > chart.minOpenHeight());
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
        Configuration().setValue("tracks/order", QRect(1, 2, 3, 4));
        Configuration().setValue("tracks/added", QStringList{"metric:no.such", "threads", "gpu-fan", ""});
        Configuration().setValue("tracks/heights", QStringList{"cpu -5", "memory 999999999999", "machine-cpu x"});
        const Tracks tracks;
        QCOMPARE(tracks.titles(), usual());
        QVERIFY(tracks.shown<NoticeRow>().isEmpty());
        QVERIFY(tracks.view.tracks().model().trackLayout().heights.empty());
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

    void aNewerLoadlinesMetricsAreChartedFromTheirOwnDescriptions()
    {
        Tracks tracks;
        ForeignMetrics newer;
        newer.describe({.id = "fan.speed", .label = "fan", .unit = "rpm", .track = "fans", .role = Metric::Role::Line});
        newer.describe({.id = "fan.stalls", .unit = "1", .meaning = "Times that it stopped."});
        tracks.history.hold(newer.find("fan.speed")->id, {}, 900);
        newer.describe({.id = "fan.drop", .unit = "V", .role = Metric::Role::Line});
        tracks.history.hold(newer.find("fan.drop")->id, {}, 0.0035);
        tracks.history.hold(newer.find("fan.stalls")->id, {}, 2);
        tracks.tick(2);
        QCOMPARE(tracks.legend("fan.speed"), QStringList{"fan: 900 rpm"});
        QCOMPARE(tracks.legend("fan.drop"), QStringList{"fan.drop: 0.0035 V"});
        QCOMPARE(tracks.chart("fan.drop").scaleTop(), 0.004);
        QVERIFY(!tracks.titles().contains("fan.stalls"));
        tracks.add("times stopped fan");
        QCOMPARE(tracks.legend("fan.stalls"), QStringList{"fan.stalls: 2"});
    }

    void aTrackThatIsAddedOutOfSightIsDrawnWithNoFurtherFrame()
    {
        Tracks tracks;
        tracks.view.resize(1000, 300);
        tracks.tick();
        tracks.view.tracks().model().showTrack(keyOf(metric("swap.used")));
        TrackChart& chart = tracks.chart("swap.used");
        QTRY_VERIFY_WITH_TIMEOUT(!chart.legend().empty(), test::timeout);
        const QRect plot(tracks.axis.left(), 0, tracks.axis.scale().width, chart.height());
        const QImage first = chart.grab(plot).toImage();
        tracks.tick(0);
        QCOMPARE(first, chart.grab(plot).toImage());
    }

    void everyMetricOfTheCatalogueCanBeCharted()
    {
        Tracks tracks;
        const TaskId thread = tracks.history.addThread(tracks.job, 7, "worker");
        for (const Metric& each : allMetrics()) {
            const bool ofThread = each.id.text().starts_with("thread.");
            const bool ofProcess =
                ofThread || each.id.text().starts_with("process.") || each.id.text().starts_with("tree.");
            tracks.history.hold(
                each.id, {.process = ofProcess ? tracks.job : TaskId(), .thread = ofThread ? thread : TaskId()}, 3);
        }
        tracks.tick(2);
        const auto offers = offersFor(tracks.view.tracks().model());
        for (const Metric& each : allMetrics()) {
            const auto offer = std::ranges::find(offers, keyOf(each), &TrackOffer::key);
            QVERIFY(offer != offers.end() && offer->recorded);
            tracks.view.tracks().model().showTrack(offer->key);
            tracks.present(tracks.history.snapshot(), {0s, tracks.history.now()});
            QVERIFY2(tracks.legend(offer->name).at(0).contains(": 3"), qPrintable(offer->name));
            tracks.view.tracks().model().hideTrack(offer->key);
        }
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
        tracks.view.tracks().model().setPinnedThreads({threads[0], threads[2]});
        tracks.history.exit(tracks.job, threads[2]);
        tracks.tick();
        QCOMPARE(tracks.legend("Pinned threads"),
                 QStringList({"omp CPU, 7: 70 %", "omp wait, 7: 13 %", "omp CPU, 9: exited", "omp wait, 9: exited"}));
        const auto& rows = tracks.chart("Pinned threads").legend();
        QVERIFY(rows[0].color == rows[1].color && rows[0].color != rows[2].color);
        tracks.view.tracks().model().setPinnedThreads({});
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

LOADLINE_REGISTER_TEST(TracksTest)
#include "tracks_test.moc"

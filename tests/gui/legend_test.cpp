#include "tests/gui/registry.h"
#include "tests/gui/shown_tracks.h"
#include "ui/models/tracks/quantities.h"
#include "ui/settings/configuration.h"
#include "ui/timeline/chart/legend.h"

using namespace loadline;
using namespace loadline::ui;
using namespace std::chrono_literals;
using test::gib;
using test::Timeline;
using test::Tracks;

/// Which processes a crowded chart names, and what it makes of the rest.
class LegendTest : public QObject {
    Q_OBJECT

private slots:
    void init() { Configuration().remove("tracks"); }
    void cleanupTestCase() { init(); }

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

    void eachKindOfMemoryHasItsOwnShade()
    {
        QSet<QRgb> shades;
        for (const std::string kind : {"anonymous", "file", "shared", "hugetlb"}) {
            shades << Quantity::of(*findMetric("process.memory." + kind)).value().shade(QColor(0x1f6fd6)).rgb();
        }
        QCOMPARE(shades.size(), 4);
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

    void theUnattributedRestIsApproximateWhereProcessesWereForgotten()
    {
        const auto restAt5s = [](std::size_t exitedTasks) {
            test::ScriptedHistory history(1s, {.exitedTasks = exitedTasks});
            const SeriesId device = history.hold("gpu.memory.used", {"GPU-0"}, 30 * gib);
            history.hold("process.gpu.memory", {"GPU-0", history.addProcess(1, "job")}, 20 * gib);
            for (Pid pid = 100; pid < 200; ++pid) {
                const TaskId child = history.addProcess(pid, "child");
                history.hold("process.gpu.memory", {"GPU-0", child}, gib);
                history.tick();
                history.exitAtNextTick(child);
            }
            const SnapshotPtr snapshot = history.snapshot();
            const Track stacked{.stacked = true};
            TrackPlan plan{.track = &stacked};
            for (const auto& [id, series] : snapshot->directory()->series()) {
                (id == device ? plan.machineLines : plan.processLines)
                    .push_back({&series, id == device ? Line::Style::Area : Line::Style::Layer});
            }
            return unattributedRow(plan, {}, *snapshot, 5s).value().value;
        };
        QCOMPARE(restAt5s(1000), "9 GiB");
        QCOMPARE(restAt5s(4), "≈ 10 GiB");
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

    void betweenTwoTicksOthersAreThoseOfOneTick()
    {
        Timeline timeline;
        for (Pid pid = 1; pid <= 7; ++pid) {
            timeline.history.hold("process.cpu", {.process = timeline.history.addProcess(pid, "live")}, 100);
        }
        for (Pid first = 100; first < 200; first += 5) { // Five new ones of 2 % in every second.
            std::vector<TaskId> brief;
            for (Pid pid = first; pid < first + 5; ++pid) {
                brief.push_back(timeline.history.addProcess(pid, "cc"));
                timeline.history.hold("process.cpu", {.process = brief.back()}, 2);
            }
            timeline.history.tick();
            for (const TaskId process : brief) {
                timeline.history.exitAtNextTick(process);
            }
        }
        timeline.tick();
        timeline.pointAt(timeline.chart("Process CPU"), timeline.xOf(10500ms));
        QTRY_COMPARE(timeline.legend("Process CPU").last(), "5 others: 10 %");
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
};

LOADLINE_REGISTER_TEST(LegendTest)
#include "legend_test.moc"
